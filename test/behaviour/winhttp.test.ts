import { expect } from 'chai';
import { useFleet } from '../harness/fleet/mocha.js';
import { editInventory, wproxyJson } from '../harness/support/cli.js';
import { countOf } from '../harness/support/evidence.js';
import {
  expectExit,
  expectNoLeak,
  ONLY_WIN_1,
  PASSWORD,
  setProxy,
  wanted,
} from '../harness/support/scenes.js';

const THEIRS = { proxy: 'installer.example:8080', bypass: '<local>' };

describe('the WinHTTP proxy of one node', () => {
  const fleet = useFleet({ reset: 'once' });
  const host = () => fleet().host('win-1');
  let proxy: string;

  async function run(command: string, code = 0) {
    const result = await wproxyJson(fleet(), [command, ...ONLY_WIN_1]);
    expectExit(result, code);
    await expectNoLeak(fleet(), result);
    return result.stdout;
  }

  before(async () => {
    const address = new URL((await wanted(fleet())).HTTP_PROXY).host;
    const url = `http://svc:${PASSWORD}@${address}`;
    proxy = `http=${address};https=${address}`;
    await setProxy(fleet(), {
      httpProxy: url,
      httpsProxy: url,
      noProxy: '127.0.0.0/8,.svc,fd00::/8',
      allowProxiedApiServer: true,
    });
    await editInventory(fleet(), { 'antrea.cleanup': 'off' });
    await host().setWinHttpProxy(THEIRS);
    // The variables are in effect from the start, so that only WinHTTP is left to change.
    for (const [name, value] of Object.entries(await wanted(fleet()))) {
      await host().setMachineVariable(name, value);
    }
    await host().restart();
  });

  it('is left alone by default, with a warning that it differs', async () => {
    expect(await run('sync')).to.include(`The WinHTTP proxy is ${THEIRS.proxy}`);
    expect(await host().winHttpProxy()).to.eql(THEIRS);
  });

  it('is set without the password, and what it cannot hold is named', async () => {
    await editInventory(fleet(), { 'proxy.winhttp': true });
    expect(await run('sync'))
      .to.include('without its user and password')
      .and.match(/fd00::\/8\\" has no exact form/);
    expect(await host().winHttpProxy()).to.eql({ proxy, bypass: '127.*;*.svc' });
  });

  it('is put back when the key is turned off', async () => {
    await editInventory(fleet(), { 'proxy.winhttp': false });
    await run('sync');
    expect(await host().winHttpProxy()).to.eql(THEIRS);
  });

  it('is rolled back to a direct connection', async () => {
    const direct = { proxy: '', bypass: '' };
    await host().setWinHttpProxy(direct);
    await editInventory(fleet(), { 'proxy.winhttp': true });
    await run('sync');
    expect(await host().winHttpProxy()).to.include({ proxy });
    await run('rollback');
    expect(await host().winHttpProxy()).to.eql(direct);
  });

  it('took no cordon and no restart for any of that', async () => {
    expect([await countOf(fleet(), 'cordon'), await countOf(fleet(), 'shutdown')]).to.eql([0, 1]);
  });
});

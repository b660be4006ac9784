import { expect } from 'chai';
import { useFleet } from '../harness/fleet/mocha.js';
import { editInventory, wproxy, wproxyJson } from '../harness/support/cli.js';
import { expectDisruptions, expectHeld, stored, turnOf } from '../harness/support/evidence.js';
import {
  expectExit,
  expectNoLeak,
  ONLY_WIN_1,
  PASSWORD,
  plantPassword,
  SECRET,
  setProxy,
  wanted,
} from '../harness/support/scenes.js';

describe('variables that come, change and go', () => {
  const fleet = useFleet({ reset: 'once' });
  const env = { TOKEN: `"; exit 7 # \`$env:TEMP %TEMP% ^| ’é ${SECRET}\\` };
  const further = ['REGISTRY_TOKEN', 'SITE', 'THEIRS'];

  before(async () => {
    await plantPassword(fleet());
    await editInventory(fleet(), { env: { REGISTRY_TOKEN: { fromEnv: 'TOKEN' }, SITE: 'north' } });
    await fleet().host('win-1').setMachineVariable('THEIRS', 'kept');
    await fleet().host('win-1').setMachineVariable('http_proxy', '%OLD%', 'ExpandString');
  });

  it('writes hostile secrets byte for byte as REG_SZ, and shows them nowhere', async () => {
    const sync = await wproxy(fleet(), ['sync', '--verbose', ...ONLY_WIN_1], env);
    expectExit(sync, 0);
    expect(sync.stdout).to.include('http://svc:***@');
    await expectNoLeak(fleet(), sync);

    const { HTTP_PROXY, ...others } = await wanted(fleet());
    expect(HTTP_PROXY).to.include(PASSWORD);
    const variables = Object.entries(await fleet().host('win-1').machineVariables());
    expect(
      variables.filter(([name]) => /^http_proxy$/i.test(name)).map(([, variable]) => variable),
    ).to.deep.equal([{ value: HTTP_PROXY, kind: 'String' }]);
    const values = { ...others, REGISTRY_TOKEN: env.TOKEN, SITE: 'north', THEIRS: 'kept' };
    await expectHeld(fleet(), 'win-1', values, Object.keys(values));
  });

  it('takes NO_PROXY in another order and letter case for the same list', async () => {
    const entries = (await wanted(fleet())).NO_PROXY.toUpperCase().split(',');
    await setProxy(fleet(), { noProxy: entries.reverse().join(',') });
    expectExit(await wproxy(fleet(), ['diff', ...ONLY_WIN_1], env), 0);
  });

  it('sees a password that differs only in letter case, and shows neither', async () => {
    await plantPassword(fleet(), PASSWORD.toLowerCase());
    const [diff, verify, config] = await Promise.all([
      wproxy(fleet(), ['diff', ...ONLY_WIN_1], env),
      wproxyJson(fleet(), ['verify', ...ONLY_WIN_1], env),
      wproxy(fleet(), ['config'], env),
    ]);
    expectExit(diff, 2);
    expectExit(verify, 2);
    expectExit(config, 0);
    expect(diff.stdout).to.include('credentials changed');
    await expectNoLeak(fleet(), diff, verify, config);
  });

  it('does not take a source that cannot be read for "no proxy"', async () => {
    const before = await stored(fleet(), 'win-1');
    await editInventory(fleet(), { proxy: { source: 'configmap', name: 'missing' } });
    const sync = await wproxyJson(fleet(), ['sync', ...ONLY_WIN_1], env);
    await editInventory(fleet(), { proxy: { source: 'openshift' } });
    expectExit(sync, 1);
    expect(sync.json.error?.message).to.include('missing');
    expect(await stored(fleet(), 'win-1')).to.deep.equal(before);
  });

  it('removes the proxy and a name taken out of env, and nothing else', async () => {
    await setProxy(fleet(), { httpProxy: null, httpsProxy: null, noProxy: null });
    await editInventory(fleet(), { 'env.REGISTRY_TOKEN': undefined });
    const sync = await wproxyJson(fleet(), ['sync', ...ONLY_WIN_1]);
    expectExit(sync, 0);
    expect(sync.json.hosts[0]?.changes.map(({ action }) => action)).to.deep.equal(
      Array(4).fill('remove'),
    );
    await expectHeld(fleet(), 'win-1', {});
    await expectHeld(fleet(), 'win-1', { SITE: 'north', THEIRS: 'kept' }, further);
    await expectDisruptions(fleet(), [...turnOf('win-1'), ...turnOf('win-1')]);
    await expectNoLeak(fleet(), sync);
  });
});

describe('a right registry with a stale process', () => {
  const fleet = useFleet({ reset: 'once' });

  before(async () => {
    await editInventory(fleet(), { 'antrea.cleanup': 'off' });
    for (const [name, value] of Object.entries(await wanted(fleet()))) {
      await fleet().host('win-1').setMachineVariable(name, value);
    }
  });

  it('is drift, with no variable to change', async () => {
    const verify = await wproxyJson(fleet(), ['verify', ...ONLY_WIN_1]);
    expectExit(verify, 2);
    expect(verify.json.hosts[0]?.changes).to.deep.equal([]);
    expect(verify.json.hosts[0]?.services).to.containSubset([{ name: 'kubelet', state: 'stale' }]);
  });

  it('is mended by one restart', async () => {
    expectExit(await wproxy(fleet(), ['sync', ...ONLY_WIN_1]), 0);
    await expectDisruptions(fleet(), turnOf('win-1'));
    await expectHeld(fleet(), 'win-1', await wanted(fleet()));
  });
});

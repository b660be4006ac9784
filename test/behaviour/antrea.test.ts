import { expect } from 'chai';
import { useFleet } from '../harness/fleet/mocha.js';
import { editInventory, wproxy, wproxyJson } from '../harness/support/cli.js';
import { expectDisruptions, logOf, turnOf } from '../harness/support/evidence.js';
import { expectExit, ONLY_WIN_1 } from '../harness/support/scenes.js';

const WRAPPER = 'C:\\Windows\\wproxy\\antrea-shutdown.ps1';

describe("Antrea's cleanup script", () => {
  const fleet = useFleet({ reset: 'once' });
  const host = () => fleet().host('win-1');
  const registered = async () => (await host().shutdownScripts()).map((path) => path.toLowerCase());

  async function syncWith(antrea: object) {
    await editInventory(fleet(), { antrea });
    return wproxyJson(fleet(), ['sync', ...ONLY_WIN_1]);
  }

  // With no proxy wanted, the script is the only drift.
  before(() => editInventory(fleet(), { proxy: { source: 'none' } }));

  it('auto passes over a host that lacks the script, and required fails it', async () => {
    const script = 'C:\\k\\missing.ps1';
    expect((await syncWith({ cleanup: 'auto', script })).json.result).to.equal('in-sync');

    const required = await syncWith({ cleanup: 'required', script });
    expectExit(required, 1);
    expect(required.json.hosts[0]?.error?.message).to.include(script);
    expect(await registered()).to.deep.equal([]);
  });

  it('auto registers it where it exists', async () => {
    const sync = await syncWith({ cleanup: 'auto' });
    expectExit(sync, 0);
    expect(sync.json.hosts[0]).to.include({ status: 'changed', restarted: false });
    expect(await registered()).to.deep.equal([WRAPPER.toLowerCase()]);
  });

  it('off leaves a damaged wrapper alone, and required repairs it', async () => {
    const intact = await host().readFile(WRAPPER);
    await host().writeFile(WRAPPER, 'exit 0');
    expectExit(await syncWith({ cleanup: 'off' }), 0);
    expect(await host().readFile(WRAPPER)).to.equal('exit 0');

    expectExit(await syncWith({ cleanup: 'required' }), 0);
    expect(await host().readFile(WRAPPER)).to.equal(intact);
    expect(await registered()).to.have.length(1);
  });

  it('absent unregisters it', async () => {
    expectExit(await syncWith({ cleanup: 'absent' }), 0);
    expect(await registered()).to.deep.equal([]);
  });

  it('none of this has drained or restarted the node, or run the cleanup', async () => {
    await expectDisruptions(fleet(), []);
    expect(await logOf(fleet(), 'antrea-cleanup')).to.deep.equal([]);
  });

  it('warns when a restart has skipped it', async () => {
    await host().misbehave({ skipsShutdownScripts: true });
    await editInventory(fleet(), { antrea: undefined, proxy: { source: 'openshift' } });
    const sync = await wproxy(fleet(), ['sync', ...ONLY_WIN_1]);
    expectExit(sync, 0);
    expect(sync.stdout).to.include("win-1: Antrea's cleanup script did not run at shutdown");
    await expectDisruptions(fleet(), turnOf('win-1'));
  });
});

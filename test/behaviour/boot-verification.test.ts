import { expect } from 'chai';
import { useFleet } from '../harness/fleet/mocha.js';
import { editInventory, wproxy, wproxyJson } from '../harness/support/cli.js';
import { countOf } from '../harness/support/evidence.js';
import { expectExit, ONLY_WIN_1, wanted } from '../harness/support/scenes.js';

describe('verification: boot', () => {
  const fleet = useFleet({ reset: 'once' });
  const host = () => fleet().host('win-1');

  async function states(command: string, code: number) {
    const run = await wproxyJson(fleet(), [command, ...ONLY_WIN_1]);
    expectExit(run, code);
    return run.json.hosts[0].services.map(
      ({ state, verification }) => `${state} by ${verification}`,
    );
  }

  before(() =>
    editInventory(fleet(), {
      verification: 'boot',
      services: ['kubelet', 'containerd'],
      'antrea.cleanup': 'off',
    }),
  );

  it('restarts a node for values that someone else wrote, and says that the proof is weaker', async () => {
    const values = await wanted(fleet());
    for (const [name, value] of Object.entries(values))
      await host().setMachineVariable(name, value);

    const sync = await wproxy(fleet(), ['sync', ...ONLY_WIN_1]);
    expectExit(sync, 0);
    expect(sync.stdout).to.include('Weaker proof').and.not.include('Verified in the running');
    expect(await countOf(fleet(), 'shutdown')).to.equal(1);
    expect(await host().serviceEnvironment('kubelet')).to.include(values);
  });

  it('is not misled by an unrelated variable, but is wary of an override that is gone', async () => {
    await host().setMachineVariable('INSTALLED_SINCE', 'yes');
    await host().setServiceOverride('kubelet', 'AppEnvironmentExtra', ['NO_PROXY=*']);
    await host().setServiceOverride('kubelet', 'AppEnvironmentExtra', null);
    expect(await states('verify', 2)).to.eql(['stale by boot', 'current by boot']);
  });

  it('verifies a change and its rollback', async () => {
    await editInventory(fleet(), { env: { MODE: 'fast' } });
    expect(await states('sync', 0)).to.eql(['current by boot', 'current by boot']);
    expect(await states('rollback', 0)).to.eql(['current by boot', 'current by boot']);
    expect(await countOf(fleet(), 'shutdown')).to.equal(3);
    expect(await host().serviceEnvironment('containerd')).not.to.have.property('MODE');
  });
});

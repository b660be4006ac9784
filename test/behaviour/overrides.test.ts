import { expect } from 'chai';
import { useFleet } from '../harness/fleet/mocha.js';
import { editInventory, wproxyJson } from '../harness/support/cli.js';
import { admin, PROXY_PATH } from '../harness/support/cluster.js';
import { countOf, LEDGER } from '../harness/support/evidence.js';

const PASSWORD = 'PlantedHeron7';
const OLD = `http://svc:${PASSWORD}@old.example:3128`;
const SERVICES = 'HKLM\\SYSTEM\\CurrentControlSet\\Services';
const KUBELET = ['MODE=fast', `https_proxy=${OLD}`];
const CONTAINERD = ['NO_PROXY=*', 'MODE=slow'];

describe("a node whose services shadow the machine's values", () => {
  const fleet = useFleet({ reset: 'once' });
  const host = () => fleet().host('win-1');
  let wanted: { HTTP_PROXY: string; HTTPS_PROXY: string; NO_PROXY: string };

  const overrides = () =>
    Promise.all([
      host().serviceOverride('kubelet', 'AppEnvironmentExtra'),
      host().serviceOverride('containerd', 'Environment'),
    ]);

  async function run(command: string) {
    const before = await countOf(fleet(), 'shutdown');
    const { code, json, stdout, stderr } = await wproxyJson(fleet(), [command, '--limit', 'win-1']);
    expect(stdout + stderr).not.to.include(PASSWORD);
    return {
      code,
      stdout,
      result: json.hosts[0],
      restarts: (await countOf(fleet(), 'shutdown')) - before,
    };
  }

  before(async () => {
    await editInventory(fleet(), { 'antrea.cleanup': 'off', services: ['kubelet', 'containerd'] });
    const { httpProxy, httpsProxy, noProxy } = (await admin(fleet(), 'GET', PROXY_PATH)).status;
    wanted = { HTTP_PROXY: httpProxy, HTTPS_PROXY: httpsProxy, NO_PROXY: noProxy };
    for (const [name, value] of Object.entries(wanted))
      await host().setMachineVariable(name, value);
    await host().setServiceOverride('kubelet', 'AppEnvironmentExtra', KUBELET);
    await host().setServiceOverride('containerd', 'Environment', CONTAINERD);
    await host().restart();
  });

  it('is reported by verify, with the registry values to blame', async () => {
    const { code, result } = await run('verify');
    const verdicts = result.services.flatMap(({ state, differences }) =>
      differences.map(({ variable, overriddenBy }) => [state, variable, overriddenBy]),
    );
    expect(code).to.equal(2);
    expect(verdicts).to.eql([
      ['overridden', 'HTTPS_PROXY', `${SERVICES}\\kubelet\\Parameters\\AppEnvironmentExtra`],
      ['overridden', 'NO_PROXY', `${SERVICES}\\containerd\\Environment`],
    ]);
  });

  it('fails a sync without a write, a cordon or a restart', async () => {
    const { code, result, restarts } = await run('sync');
    expect([code, result.error?.code, restarts]).to.eql([1, 'service-overridden', 0]);
    expect(await countOf(fleet(), 'cordon')).to.equal(0);
    expect(await host().readFile(LEDGER)).to.equal(null);
    expect(await overrides()).to.eql([KUBELET, CONTAINERD]);
  });

  it('has just its proxy entries repaired by align', async () => {
    await editInventory(fleet(), { serviceOverrides: 'align' });
    const { code, stdout, restarts } = await run('sync');
    expect([code, restarts], stdout).to.eql([0, 1]);
    expect(await overrides()).to.eql([
      ['MODE=fast', `https_proxy=${wanted.HTTPS_PROXY}`],
      [`NO_PROXY=${wanted.NO_PROXY}`, 'MODE=slow'],
    ]);
    expect(await host().serviceEnvironment('containerd')).to.include({ ...wanted, MODE: 'slow' });
    expect(Object.values(await host().serviceEnvironment('kubelet')))
      .to.include('fast')
      .and.not.include(OLD);
  });

  it('gets its entries back from a rollback', async () => {
    const { code, stdout, restarts } = await run('rollback');
    expect([code, restarts], stdout).to.eql([0, 1]);
    expect(await overrides()).to.eql([KUBELET, CONTAINERD]);
    expect(await host().serviceEnvironment('containerd')).to.include({ ...wanted, NO_PROXY: '*' });
    expect(Object.values(await host().serviceEnvironment('kubelet'))).to.include(OLD);
  });
});

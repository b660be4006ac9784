import { expect } from 'chai';
import { useFleet } from '../harness/fleet/mocha.js';
import { waitFor } from '../harness/fleet/wait.js';
import type { Json } from '../harness/sim/cluster/resources.js';
import { editInventory, startWproxy, wproxyJson } from '../harness/support/cli.js';
import { admin } from '../harness/support/cluster.js';
import { expectExit, wanted } from '../harness/support/scenes.js';
import { BUDGETS, PODS } from '../harness/support/workloads.js';

const HOSTS = ['win-1', 'win-2', 'win-3'];

/** All but the settle time are the defaults, so each test waits a minute for the node to recover. */
describe('a fault that shows only after the uncordon', () => {
  const fleet = useFleet();
  const nodeOf = (name: string) => admin(fleet(), 'GET', `/api/v1/nodes/${name}`);

  beforeEach(() => editInventory(fleet(), { rollout: { settle: '1s' }, 'antrea.cleanup': 'off' }));

  async function expectPutBack(stdout: string, code: string) {
    const { error, hosts } = JSON.parse(stdout);
    expect(error.code, stdout).to.equal('halted');
    expect(hosts[0]).to.containSubset({ status: 'failed', restored: true, error: { code } });
    expect(hosts[2]).to.include({ status: 'drift', restarts: 0 });
    expect(await fleet().host('win-1').serviceEnvironment('kubelet')).not.to.have.property(
      'HTTPS_PROXY',
    );
    const { metadata, spec } = await nodeOf('win-1');
    expect([metadata.labels['wproxy/revision'], spec.unschedulable]).to.deep.equal([
      undefined,
      undefined,
    ]);
  }

  it('halts the rollout when each Node turns NotReady', async () => {
    const { HTTPS_PROXY } = await wanted(fleet());
    const run = startWproxy(fleet(), ['sync', '-o', 'json']);
    for (const name of HOSTS) {
      const dies = () => fleet().host(name).misbehave({ notReadyWhenHolding: HTTPS_PROXY });
      run.reached(new RegExp(`${name}: restarted and verified`)).then(dies, () => undefined);
    }
    const ended = await run.done;
    expectExit(ended, 1);
    await expectPutBack(ended.stdout, 'node-not-ready');
    expect((await wproxyJson(fleet(), ['status'])).json.hosts[0].state).to.equal('failed');
  });

  it('halts the rollout when pods cannot pull their images on changed nodes', async () => {
    const { HTTPS_PROXY } = await wanted(fleet());
    await admin(fleet(), 'DELETE', `${BUDGETS}/web`);
    for (const name of HOSTS)
      await fleet().host(name).misbehave({ pullsFailWhenHolding: HTTPS_PROXY });
    const ended = await startWproxy(fleet(), ['sync', '-o', 'json']).done;
    expectExit(ended, 1);
    await expectPutBack(ended.stdout, 'pull-failed');
    await waitFor('every replica to run', async () => {
      const { items } = await admin(fleet(), 'GET', `${PODS}?labelSelector=app%3Dweb`);
      return items.filter(({ status }: Json) => status.phase === 'Running').length === HOSTS.length;
    });
  });
});

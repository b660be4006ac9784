import { expect } from 'chai';
import { useFleet } from '../harness/fleet/mocha.js';
import { waitFor } from '../harness/fleet/wait.js';
import { editInventory, startWproxy } from '../harness/support/cli.js';
import { admin } from '../harness/support/cluster.js';
import { expectExit } from '../harness/support/scenes.js';
import { PODS, podStatus } from '../harness/support/workloads.js';

describe('a node whose network and pod are down after its restart', () => {
  const fleet = useFleet();

  it('stays cordoned until both are back', async () => {
    await editInventory(fleet(), { 'antrea.cleanup': 'off' });
    const { items } = await admin(fleet(), 'GET', `${PODS}?fieldSelector=spec.nodeName%3Dwin-1`);
    const { name } = items
      .map((pod: { metadata: object }) => pod.metadata)
      .find((each: { name: string }) => each.name.startsWith('node-agent'));
    const setPod = (ready: boolean) =>
      admin(fleet(), 'PATCH', `${PODS}/${name}/status`, podStatus('Running', ready));
    const setNetwork = (status: string) =>
      waitFor('the condition to be stored', async () => {
        const node = await admin(fleet(), 'GET', '/api/v1/nodes/win-1');
        const ready = node.status.conditions.find(({ type }: { type: string }) => type === 'Ready');
        const patch = {
          metadata: { resourceVersion: node.metadata.resourceVersion },
          status: { conditions: [ready, { type: 'NetworkUnavailable', status }] },
        };
        return (await fleet().api('PATCH', '/api/v1/nodes/win-1/status', patch)).status === 200;
      });

    await fleet().host('win-1').misbehave({ neverReturns: true });
    const run = startWproxy(fleet(), ['sync', '--limit', 'win-1']);
    await run.reached(/waiting for it to return/);
    await setNetwork('True');
    await setPod(false);
    await fleet().host('win-1').misbehave({});
    await run.reached(/has the condition NetworkUnavailable/);
    await setNetwork('False');
    await run.reached(
      new RegExp(`Pod default/${name} of the DaemonSet default/node-agent is not ready`),
    );
    expect(run.output.stderr).not.to.include('uncordoning');
    await setPod(true);
    expectExit(await run.done, 0);
  });
});

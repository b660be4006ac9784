import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect } from 'chai';
import { upFleet } from '../harness/fleet/client.js';
import { useFleet } from '../harness/fleet/mocha.js';
import type { Fleet } from '../harness/fleet/types.js';
import { waitFor } from '../harness/fleet/wait.js';
import { editInventory, startWproxy } from '../harness/support/cli.js';
import { admin } from '../harness/support/cluster.js';
import { linkToMachine, machineObject, MACHINES, SKIP } from '../harness/support/machines.js';
import { expectExit, ONLY_WIN_1, wanted } from '../harness/support/scenes.js';

describe('a node whose Machine is in a management cluster', () => {
  const fleet = useFleet();
  let management: Fleet;

  before(async () => {
    const dir = await mkdtemp(join(tmpdir(), 'wproxy-management-'));
    management = await upFleet('sim', dir, 1, { temporary: true });
  });

  after(async () => {
    await management.stop();
    await rm(management.dir, { recursive: true, force: true });
  });

  it("is exempt from remediation during its restart, through the source's kubeconfig", async () => {
    const { HTTP_PROXY: httpProxy, HTTPS_PROXY: httpsProxy, NO_PROXY } = await wanted(fleet());
    const proxy = { name: 'proxy', value: { httpProxy, httpsProxy, noProxy: NO_PROXY.split(',') } };
    await admin(management, 'POST', MACHINES.replace('machines', 'clusters'), {
      metadata: { name: 'prod' },
      spec: { topology: { variables: [proxy] } },
    });
    await admin(management, 'POST', MACHINES, machineObject('win-1'));
    await admin(fleet(), 'PATCH', '/api/v1/nodes/win-1', linkToMachine('win-1'));
    const kubeconfig = join(management.dir, 'kubeconfig');
    await editInventory(fleet(), { proxy: { source: 'capi', name: 'prod', kubeconfig } });
    const hold = async () =>
      (await admin(management, 'GET', `${MACHINES}/md-win-1`)).metadata.annotations?.[SKIP];

    const run = startWproxy(fleet(), ['sync', ...ONLY_WIN_1]);
    await run.reached(/win-1.*restart/i);
    await waitFor('the hold', hold);
    const ended = await run.done;
    expectExit(ended, 0);
    expect(ended.stdout + ended.stderr).not.to.include('MachineHealthCheck');
    expect(await hold()).to.equal(undefined);
  });
});

import { join } from 'node:path';
import { expect } from 'chai';
import { Machines } from '../../src/kubernetes/machines.js';
import { useFleet } from '../harness/fleet/mocha.js';
import { waitFor } from '../harness/fleet/wait.js';
import {
  applyManifests,
  deleteManifests,
  DEPLOY,
  kubectlOutput,
  useAccount,
} from '../harness/lab/accounts.js';
import { admin, connectCluster } from '../harness/support/cluster.js';
import { linkToMachine, machineObject, MACHINES, SKIP } from '../harness/support/machines.js';

describe('a Machine on the real API server', () => {
  const fleet = useFleet();

  after(async () => {
    await kubectlOutput(
      fleet(),
      'delete',
      '--ignore-not-found',
      '-f',
      join(DEPLOY, 'cluster-api.yaml'),
    );
    await deleteManifests(fleet());
  });

  it('is held and released by wproxy-sync once deploy/cluster-api.yaml is applied', async () => {
    await admin(fleet(), 'POST', MACHINES, machineObject('win-1', { other: 'kept' }));
    await admin(fleet(), 'PATCH', '/api/v1/nodes/win-1', linkToMachine('win-1'));
    await applyManifests(fleet(), ['rbac']);
    await useAccount(fleet(), 'wproxy-sync');
    const cluster = await connectCluster(join(fleet().dir, 'account.kubeconfig'));
    const machines = new Machines([async () => cluster]);
    const annotations = async () =>
      (await admin(fleet(), 'GET', `${MACHINES}/md-win-1`)).metadata.annotations;
    try {
      const node = (await cluster.node('win-1'))!;
      expect(await machines.holdable(node)).to.equal(null);
      await applyManifests(fleet(), ['cluster-api']);
      await waitFor('the role', () => machines.holdable(node));
      const machine = { namespace: 'default', name: 'md-win-1' };
      expect(await machines.hold(machine)).to.deep.equal([]);
      expect(await annotations()).to.deep.equal({ other: 'kept', [SKIP]: 'wproxy' });
      expect(await machines.release(machine)).to.deep.equal([]);
      expect(await annotations()).to.deep.equal({ other: 'kept' });
    } finally {
      cluster.close();
    }
  });
});

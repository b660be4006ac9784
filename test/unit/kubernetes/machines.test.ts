import { expect } from 'chai';
import { Machines } from '../../../src/kubernetes/machines.js';
import { linkToMachine, machineObject, MACHINES, SKIP } from '../../harness/support/machines.js';
import { World } from './world.js';

const MACHINE = { namespace: 'default', name: 'md-win-1' };
const PATH = `${MACHINES}/md-win-1`;

describe("a Node's Machine", () => {
  let world: World;
  let machines: Machines;
  beforeEach(() => {
    world = new World(1);
    const elsewhere = new World(1).client();
    machines = new Machines([async () => elsewhere, async () => world.cluster]);
    world.admin('POST', MACHINES, machineObject('win-1'));
    world.admin('PATCH', '/api/v1/nodes/win-1', linkToMachine('win-1'));
  });

  const holdable = async () =>
    world.run(machines.holdable((await world.run(world.cluster.node('win-1')))!));
  const annotation = () => world.admin('GET', PATH).metadata.annotations?.[SKIP];
  const annotate = () => world.admin('PATCH', PATH, { metadata: { annotations: { [SKIP]: '' } } });

  it('is found in whichever cluster has it, held and released', async () => {
    expect(await holdable()).to.deep.equal(MACHINE);
    world.failNext('PATCH', 'lost');
    await world.run(machines.hold(MACHINE));
    expect(annotation()).to.equal('wproxy');
    await world.run(machines.release(MACHINE));
    expect(annotation()).to.equal(undefined);
  });

  it('is found where only v1beta2 is served', async () => {
    const absent = { status: 404, body: '404 page not found\n' };
    world.intercept = ({ path }) => (path.includes('v1beta1') ? absent : undefined);
    const { apiVersion, ...object } = machineObject('win-1');
    world.admin('PUT', PATH.replace('beta1', 'beta2'), {
      ...object,
      apiVersion: apiVersion.replace('beta1', 'beta2'),
    });
    expect(await holdable()).to.deep.equal(MACHINE);
  });

  for (const when of ['before', 'as it is held', 'while it is held', 'as it is released']) {
    it(`keeps the annotation that an admin sets ${when}`, async () => {
      const atPatch = () =>
        (world.intercept = ({ method }) => void (method === 'PATCH' && annotate()));
      if (when === 'before') annotate();
      if (when === 'as it is held') atPatch();
      await world.run(machines.hold(MACHINE));
      if (when === 'while it is held') annotate();
      if (when === 'as it is released') atPatch();
      await world.run(machines.release(MACHINE));
      expect(annotation()).to.equal('');
    });
  }

  for (const denied of ['get', 'patch']) {
    it(`is out of reach without the right to ${denied} it`, async () => {
      world.sim.authorize = ({ verb, resource }) => resource !== 'machines' || verb !== denied;
      expect(await holdable()).to.equal(null);
    });
  }

  it('is not one of the same name that belongs to another Node', async () => {
    world.admin('PATCH', `${PATH}/status`, {
      status: { nodeRef: { name: 'win-1', uid: 'other' } },
    });
    expect(await holdable()).to.equal(null);
  });
});

import { expect } from 'chai';
import { resume } from '../../src/rollout/resume.js';
import { status } from '../../src/rollout/status.js';
import { expectNothingLeftBehind } from './invariants.js';
import { LEASE, World } from './world.js';

async function worldWithNote(key: string, note: object) {
  const world = new World(1);
  await world.clock.run(resume(world.start().run, () => true));
  const annotations = { [`wproxy/${key}`]: JSON.stringify(note) };
  world.api('PATCH', LEASE, { metadata: { annotations } });
  return world;
}

const statusOf = (world: World) => world.clock.run(status(world.start().run));

// Clusters keep these. Never edit one to make a change pass: add a version.
describe('state in format version 1', () => {
  const turn = {
    version: 1,
    host: 'win-1',
    goal: 'sync',
    phase: 'draining',
    owner: 'ops@runner (pid 7, run 0a1b2c3d)',
    since: '2030-01-07T11:00:00.000Z',
    revision: '0123456789ab',
    machine: 'WIN-1/5f1c9a52-7d3e-4b60-9c41-000000000001',
    boot: '1',
    staleBootIds: ['1'],
    services: ['kubelet', 'containerd'],
    wasReady: true,
    stoppedServices: [],
    cordoned: true,
    holdsAutoscaler: false,
  };

  function worldWithTurn(text: string) {
    const world = new World(2);
    const annotations = { 'wproxy/turn': text };
    world.patchNode('win-1', { metadata: { annotations }, spec: { unschedulable: true } });
    return world;
  }

  it('opens a turn', async () => {
    const world = worldWithTurn(JSON.stringify(turn));
    expect((await world.run()).result).to.equal('changed');
    expectNothingLeftBehind(world);
  });

  it('opens a halt', async () => {
    const halt = {
      revisions: ['0123456789ab'],
      host: 'win-1',
      cause: 'a cause',
      since: turn.since,
    };
    const world = await worldWithNote('halts', { version: 1, halts: [halt] });
    expect((await statusOf(world)).halts).to.deep.equal([halt]);
  });

  it('opens the list of rollouts', async () => {
    const rollouts = [{ id: turn.since, revision: '0123456789ab', hosts: ['win-1'] }];
    const world = await worldWithNote('rollouts', { version: 1, rollouts });
    await world.run({ command: 'rollback' });
    expect((await statusOf(world)).halts[0].revisions).to.include('0123456789ab');
  });

  it('opens the note of a restart', async () => {
    const note = { version: 1, host: 'win-9', revision: '0123456789ab', node: 'win-9', uid: 'u' };
    const world = await worldWithNote('restarting', note);
    await world.run();
    expect((await statusOf(world)).halts[0]).to.include({ host: 'win-9' });
  });

  for (const [text, code] of [
    [JSON.stringify({ version: 2 }), 'newer-format'],
    [JSON.stringify({ ...turn, phase: 'resting' }), 'damaged-state'],
    ['{', 'damaged-state'],
  ]) {
    it(`refuses ${text.slice(0, 13)} as ${code}, and touches nothing`, async () => {
      const world = worldWithTurn(text);
      expect((await world.run()).error?.code).to.equal(code);
      expect(world.hosts.map(({ writes }) => writes)).to.deep.equal([0, 0]);
    });
  }
});

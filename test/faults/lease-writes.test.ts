import { expect } from 'chai';
import { lift, startHalt } from './admin.js';
import { quickWorld } from './scenes.js';
import { BAD, WITH_CA, WITH_OTHER_CA } from './settings.js';
import { LEASE, type World } from './world.js';

describe('the Lease', () => {
  const FIRST_WRITES: Record<string, (world: World) => Promise<unknown>> = {
    sync: (world) => world.run(),
    halt: (world) => world.clock.run(startHalt(world)),
    resume: (world) => lift(world),
  };
  for (const [command, write] of Object.entries(FIRST_WRITES)) {
    it(`gets the format that stops an earlier release, from ${command}`, async () => {
      const world = quickWorld(1);
      world.replaceLease({ 'lock.wproxy/format': '1' });
      await write(world);
      expect(world.api('GET', LEASE).metadata.annotations['lock.wproxy/format']).to.equal('2');
    });
  }

  it('is never told what a host holds', async () => {
    const world = quickWorld(2, { restartOnCaChange: false });
    for (const desired of [BAD, WITH_CA, WITH_OTHER_CA]) await world.run({ desired });
    await world.run({ command: 'rollback', desired: WITH_OTHER_CA });
    const sent = JSON.stringify(world.processes.map(({ sent }) => sent));
    const notes = new Set(sent.match(/(?<="wproxy\/)[\w-]+(?=":")/g));
    expect([...notes]).to.include('history');
    expect([...notes].filter((note) => /^(rollouts|progress|trial)$/.test(note))).to.eql([]);
  });

  it('is written at most 4 times in a turn, besides renewals', async () => {
    const writesFor = async (nodes: number) => {
      const world = quickWorld(nodes);
      const notes = () =>
        JSON.stringify(world.cluster.handle('GET', LEASE).body.metadata?.annotations);
      let [writes, before] = [0, notes()];
      const { result } = await world.run({
        onDelivered({ name }) {
          if (name.startsWith('GET') || !name.includes('/leases')) return;
          // A renewal changes no note.
          if (!name.endsWith(LEASE) || notes() !== before) writes++;
          before = notes();
        },
      });
      expect(result).to.equal('changed');
      return writes;
    };
    expect(((await writesFor(12)) - (await writesFor(2))) / 10).to.be.at.most(4);
  });
});

import { expect } from 'chai';
import type { ProgressEvent } from '../../src/results/events.js';
import { quickly, quickWorld } from './scenes.js';

describe('a node that is put back', () => {
  async function failingWorld() {
    const world = quickWorld(2);
    await quickly(world, 'win-1', { notReadyWhenHolding: 'good.example' });
    return world;
  }

  for (const killed of [false, true]) {
    it(`has its reason told once, before the first step back${killed ? ' of the next run' : ''}`, async () => {
      const world = await failingWorld();
      if (killed) {
        await world.attempt({
          onEvent: (event, process) => void (event.type === 'putting-back' && process.kill()),
        });
      }
      const back: ProgressEvent[] = [];
      const { hosts, error } = await world.run({
        onEvent: (event) => void ('turn' in event && event.turn.restoring && back.push(event)),
      });
      expect(hosts[0].restored).to.equal(true);
      expect(back.filter(({ type }) => type === 'putting-back')).to.eql([back[0]]);
      expect(back[0]).to.have.property('reason').that.includes('not Ready');
      expect(error?.hint).to.include('wproxy rollback');
    });
  }
});

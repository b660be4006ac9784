import { expect } from 'chai';
import { FAULTS } from './faults.js';
import { COMMANDS } from './schedules/commands.js';
import { MISHAPS } from './schedules/mishaps.js';
import { play } from './schedules/play.js';
import { PLOTS } from './schedules/plots.js';
import { explainFailure, scheduleOf } from './schedules/search.js';
import { LARGE_FLEET } from './schedules/stage.js';
import { HARMS } from './schedules/troubles.js';

const QUICK = 200;
/** In these, evicted pods may land on a node that still has a bad value. */
const RARE = [1421, 1690, 1773];

async function expectToPass(seed: number) {
  const stage = await play(scheduleOf(seed));
  if (stage.violations.length > 0) expect.fail(await explainFailure(seed, stage));
  return stage;
}

describe('seeded schedules of faults, mishaps and concurrent runs', function () {
  // Shrinking plays a failing schedule some hundred times.
  this.timeout(600_000);

  const { WPROXY_SEED } = process.env;
  if (WPROXY_SEED) {
    it(`keep every invariant with seed ${WPROXY_SEED}`, () => expectToPass(Number(WPROXY_SEED)));
    return;
  }

  it(`keep every invariant, and converge once mended (seeds 1 to ${QUICK})`, async () => {
    const happened = new Set<string>();
    for (let seed = 1; seed <= QUICK; seed++) {
      for (const each of (await expectToPass(seed)).happened) happened.add(each);
    }
    const kinds = Object.keys({ ...FAULTS, ...MISHAPS, ...COMMANDS, ...PLOTS, ...HARMS });
    expect([...happened]).to.have.members([...kinds, LARGE_FLEET]);
  });

  for (const seed of RARE) it(`keep every invariant with seed ${seed}`, () => expectToPass(seed));
});

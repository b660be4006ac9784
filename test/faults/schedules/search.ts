/** One seed stands for one schedule. A schedule that fails is shrunk, and told as a story. */
import fc from 'fast-check';
import { INVARIANTS } from './invariants.js';
import { play } from './play.js';
import { actsOf, type Schedule, schedules } from './schedule.js';
import type { Stage } from './stage.js';

const ONE_DRAW = { numRuns: 1, unbiased: true };

export function scheduleOf(seed: number): Schedule {
  return fc.sample(schedules, { ...ONE_DRAW, seed })[0];
}

/** Shrinks the seed's schedule for as long as the same invariant breaks first. */
export async function explainFailure(seed: number, { violations: [first] }: Stage) {
  const holds = async (schedule: Schedule) =>
    (await play(schedule)).violations[0]?.invariant !== first.invariant;
  const { counterexample } = await fc.check(fc.asyncProperty(schedules, holds), {
    ...ONE_DRAW,
    seed,
  });
  const [shrunk] = counterexample!;
  return `Seed ${seed} fails. To play it again: WPROXY_SEED=${seed} npx mocha test/faults/schedules.test.ts\n${tell(shrunk, await play(shrunk))}`;
}

export function tell(schedule: Schedule, { violations: [first], witness }: Stage) {
  const { invariant, how } = first;
  const title =
    invariant === 'convergence'
      ? 'A mended fleet converges'
      : `Invariant ${invariant}: ${INVARIANTS[invariant][0]}`;
  return [
    `${title}. But ${how}.`,
    `Fleet: ${JSON.stringify({ ...schedule, acts: undefined })}`,
    ...actsOf(schedule).map((act, index) => `Act ${index + 1}: ${JSON.stringify(act)}`),
    ...witness.story,
  ].join('\n');
}

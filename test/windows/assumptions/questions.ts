/** Questions that only a real node can answer. No answer is a failure. */
import assert from 'node:assert/strict';
import { type Assumption, NotShown } from '../assumption.js';

const ROUNDS = 3;

export const CHECK_TIME: Assumption = {
  id: 'check-time',
  claim: 'One check is timed against the floor, which is a login and an empty PowerShell',
  async check(node) {
    const [floors, checks]: number[][] = [[], []];
    for (let round = 0; round < ROUNDS; round++) {
      floors.push(await secondsFor(() => node.greet()));
      node.windows.close();
      checks.push(await secondsFor(() => node.observe()));
    }
    const [floor, check] = [median(floors), median(checks)];
    return `The floor takes ${floor.toFixed(2)} s and one check ${check.toFixed(2)} s, which is ${(check / floor).toFixed(2)} times as long.`;
  },
};

export const SERVICE_RESTART: Assumption = {
  id: 'service-restart',
  claim:
    'A scratch service shows whether a restarted service sees a new machine variable without a reboot',
  labStandIn: "Windows' service manager",
  async check(node) {
    const { before, after } =
      await node.run<Record<'before' | 'after', boolean | null>>('scratch-service');
    if (before === null || after === null) throw new NotShown('The scratch service did not run.');
    assert.ok(!before, 'The service saw the variable before it was set.');
    return after ? 'Yes, it sees the variable.' : 'No, it does not see the variable.';
  },
};

async function secondsFor(work: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  await work();
  return (performance.now() - began) / 1000;
}

function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}

import type { FleetResult } from '../../../src/results/types.js';
import { waitFor } from '../fleet/wait.js';
import { startWproxy } from './cli.js';

const LONGEST_WAIT_MS = 4 * 60_000;
const LONGEST_RUN_MS = 30 * 60_000;

/** Starts `wproxy watch -o json`. */
export function startWatch(folder: { dir: string }, args: string[], env?: NodeJS.ProcessEnv) {
  const run = startWproxy(folder, ['watch', '-o', 'json', ...args], env, LONGEST_RUN_MS);
  const lines = () => run.output.stdout.split('\n').slice(0, -1);
  const results = () => lines().map((line) => JSON.parse(line) as FleetResult);

  async function until(what: string, check: () => unknown) {
    const orEnded = () => {
      if (check()) return true;
      if (run.child.exitCode === null && run.child.signalCode === null) return false;
      throw new Error(`wproxy ended first:\n${run.output.stderr}`);
    };
    await waitFor(what, orEnded, LONGEST_WAIT_MS);
  }

  return {
    output: run.output,
    results,
    /** The result of run number `n`, counted from 1. */
    async result(n: number) {
      await until(`result ${n}`, () => lines().length >= n);
      return JSON.parse(lines()[n - 1]) as FleetResult;
    },
    /** Does something, and returns the first result after it that has this status. */
    async after(act: () => Promise<unknown>, status: FleetResult['result']) {
      const before = lines().length;
      await act();
      const found = () => results().find(({ result }, at) => at >= before && result === status);
      await until(`a result of ${status}`, found);
      return found() as FleetResult;
    },
    stop() {
      run.child.kill('SIGTERM');
      return run.done;
    },
  };
}

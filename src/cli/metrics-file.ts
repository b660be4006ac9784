import { existsSync } from 'node:fs';
import { access, constants } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { isMeasured, renderMetrics } from '../report/metrics.js';
import type { CommandResult } from '../report/types.js';
import { toProblem } from '../support/errors.js';
import { readText, unwritable, writeAtomically } from '../support/files.js';
import type { Context } from './context.js';

/** Waits for longer than a dead writer's lock lasts. */
const WRITE_LOCK = { realpath: false, retries: { retries: 150, factor: 1, minTimeout: 100 } };

/** The result becomes a failure if the file cannot be written, since monitoring depends on it. */
export async function writeMetrics(
  { flags, clock, memory }: Context,
  result: CommandResult,
  durationMs: number,
): Promise<CommandResult> {
  if (!isMeasured(result) || (flags.metricsFile ?? flags.listen) === undefined) return result;
  const path = resolve(flags.inventory);
  const render = (previous: string | null): string =>
    (memory.metrics = renderMetrics({
      result,
      durationMs,
      now: clock.date(),
      previous,
      inventory: { path, name: memory.contact?.name, isRead: memory.inventory !== undefined },
      certificates: memory.certificates,
      exists: existsSync,
    }));
  render(memory.metrics ?? null);
  try {
    if (flags.metricsFile !== undefined) await rewrite(flags.metricsFile, render);
    return result;
  } catch (error) {
    const problem = toProblem(error);
    return result.error
      ? { ...result, warnings: [...result.warnings, problem.message] }
      : { ...result, result: 'failed', error: problem };
  }
}

/** Two cron jobs may end at once, and each has to keep what the other wrote. */
async function rewrite(file: string, change: (text: string | null) => string): Promise<void> {
  const { lock } = await import('proper-lockfile');
  // The library would also wait for a folder that is missing or read-only.
  const unlock = await access(dirname(file), constants.W_OK)
    .then(() => lock(file, WRITE_LOCK))
    .catch((error: unknown) => {
      throw unwritable(file, error);
    });
  try {
    await writeAtomically(file, change(await readText(file, 'the metrics file').catch(() => null)));
  } finally {
    await unlock();
  }
}

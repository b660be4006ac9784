import { isMeasured, renderMetrics } from '../report/metrics.js';
import type { CommandResult } from '../report/types.js';
import { toProblem } from '../support/errors.js';
import { readText, writeAtomically } from '../support/files.js';
import type { Context } from './context.js';

/** The result becomes a failure if the file cannot be written, since monitoring depends on it. */
export async function writeMetrics(
  { flags: { metricsFile }, clock }: Context,
  result: CommandResult,
  durationMs: number,
): Promise<CommandResult> {
  if (metricsFile === undefined || !isMeasured(result)) return result;
  const previous = await readText(metricsFile, 'the metrics file').catch(() => null);
  try {
    const now = clock.date();
    await writeAtomically(metricsFile, renderMetrics({ result, durationMs, now, previous }));
    return result;
  } catch (error) {
    const problem = toProblem(error);
    return result.error
      ? { ...result, warnings: [...result.warnings, problem.message] }
      : { ...result, result: 'failed', error: problem };
  }
}

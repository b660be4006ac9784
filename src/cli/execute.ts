import type { CommandResult } from '../report/types.js';
import { Deferral } from '../rollout/context.js';
import { systemClock } from '../support/clock.js';
import { toProblem } from '../support/errors.js';
import type { Context, Handler } from './context.js';
import { EXIT_CODES } from './exit-code.js';
import { writeMetrics } from './metrics-file.js';
import type { Invocation } from './program.js';
import { Terminal } from './terminal.js';

export async function execute({ flags, load }: Invocation): Promise<number> {
  const terminal = await Terminal.open(flags, process.env, systemClock);
  const context = { flags, env: process.env, clock: systemClock, terminal };
  const command = await load().catch((error: unknown) => () => Promise.reject(error as Error));
  try {
    if (!('serve' in command)) return EXIT_CODES[(await runAndReport(context, command)).result];
    await command.serve(context);
    return 0;
  } finally {
    terminal.close();
  }
}

/** Prints exactly one result and writes its metrics, even if the handler throws. */
export async function runAndReport(
  context: Context,
  handler: Handler,
  print = (result: CommandResult): void => context.terminal.print(result),
): Promise<CommandResult> {
  const started = context.clock.now();
  const outcome = await handler(context).catch((error: unknown) => failure(context, error));
  const result = await writeMetrics(context, outcome, context.clock.now() - started);
  print(result);
  return result;
}

function failure({ flags, terminal }: Context, error: unknown): CommandResult {
  if (flags.verbose && toProblem(error).code === 'internal' && error instanceof Error) {
    terminal.report({ type: 'notice', text: error.stack ?? error.message });
  }
  return failedResult(error);
}

export function failedResult(error: unknown): CommandResult {
  const problem = toProblem(error);
  const empty = { command: 'error', desired: {}, warnings: [], hosts: [] } as const;
  return error instanceof Deferral
    ? { ...empty, result: 'deferred', deferred: problem }
    : { ...empty, result: 'failed', error: problem };
}

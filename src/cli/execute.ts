import { STATUSES } from '../report/document.js';
import type { InventoryRun } from '../report/overview.js';
import type { CommandResult, FailedResult } from '../report/types.js';
import type { Status } from '../results/types.js';
import { Deferral } from '../support/verdicts.js';
import { systemClock } from '../support/clock.js';
import { toProblem } from '../support/errors.js';
import type { Context, Handler } from './context.js';
import { EXIT_CODES } from './exit-code.js';
import { writeMetrics } from './metrics-file.js';
import type { Invocation } from './program.js';
import { Terminal } from './terminal.js';

const LEFT_ALONE = ['excluded', 'node-leaving', 'operator-managed'];

export async function execute(invocation: Invocation): Promise<number> {
  const { flags, inventories, load } = invocation;
  const [env, clock, stop] = [process.env, systemClock, new AbortController()];
  const terminal = await Terminal.open(flags, env, clock);
  const context = { flags, env, clock, terminal, stop, memory: {} };
  try {
    const command = await load();
    if ('serve' in command) return await command.serve(context).then(() => 0);
    if (inventories.length > 1) return EXIT_CODES[await runInTurn(context, command, invocation)];
    return EXIT_CODES[(await runAndReport(context, command)).result];
  } catch (error) {
    terminal.print(failure(context, error));
    return EXIT_CODES.failed;
  } finally {
    terminal.close();
  }
}

/** Returns the worst status. */
async function runInTurn(
  shared: Context,
  handler: Handler,
  { inventories, stopsUnlessDone }: Invocation,
): Promise<Status> {
  const runs: InventoryRun[] = [];
  const budgets: Context['budgets'] = new Map();
  for (const inventory of inventories) {
    const context = { ...shared, flags: { ...shared.flags, inventory }, memory: {}, budgets };
    shared.terminal.report({ type: 'activity', text: `Reading ${inventory}` });
    const result = await runAndReport(context, handler, (it) =>
      shared.terminal.print(it, inventory),
    );
    runs.push({ inventory, result });
    if (shared.stop.signal.aborted || (stopsUnlessDone && !hasProved(result))) break;
  }
  const notStarted = inventories.slice(runs.length);
  shared.terminal.printOverview(runs, notStarted);
  const statuses = runs.map(({ result }) => result.result);
  if (notStarted.length > 0) statuses.push('deferred');
  return STATUSES.findLast((status) => statuses.includes(status)) ?? 'in-sync';
}

/** Whether a sync's settings now run on some host, and on each that wproxy may change. */
function hasProved(result: CommandResult): boolean {
  if (result.result !== 'deferred') return result.result !== 'failed';
  const hosts = result.command === 'sync' && !result.deferred ? result.hosts : [];
  const due = hosts.filter(({ deferred }) => !LEFT_ALONE.includes(deferred?.code ?? ''));
  return due.length > 0 && due.every(({ status }) => status === 'in-sync' || status === 'changed');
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

export function failure({ flags, terminal }: Context, error: unknown): FailedResult {
  if (flags.verbose && toProblem(error).code === 'internal' && error instanceof Error) {
    terminal.report({ type: 'notice', text: error.stack ?? error.message });
  }
  return failedResult(error);
}

export function failedResult(error: unknown): FailedResult {
  const problem = toProblem(error);
  const empty = { command: 'error', desired: {}, warnings: [], hosts: [] } as const;
  return error instanceof Deferral
    ? { ...empty, result: 'deferred', deferred: problem }
    : { ...empty, result: 'failed', error: problem };
}

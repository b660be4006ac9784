import { type Document, type Span, span, STATUS, widest } from './document.js';
import type { CommandResult } from './types.js';

export interface InventoryRun {
  /** As it was typed. */
  readonly inventory: string;
  readonly result: CommandResult;
}

/** A line for each inventory of a command that had several. */
export function describeOverview(
  runs: readonly InventoryRun[],
  notStarted: readonly string[],
): Document {
  const rows = [
    ...runs.map(({ inventory, result }) => ({ inventory, status: statusOf(result) })),
    ...notStarted.map((inventory) => ({ inventory, status: span('not started', 'warn') })),
  ];
  const width = widest(rows.map(({ inventory }) => inventory)) + 1;
  const lines = rows.map(({ inventory, status }) => ({
    mark: span(inventory.padEnd(width)),
    spans: [status],
  }));
  return { sections: [{ title: [span('Inventories', 'strong')], lines }], summary: null };
}

/** Commands such as `config` compare no host, so "in sync" would claim too much. */
function statusOf({ command, result }: CommandResult): Span {
  const compares = ['sync', 'diff', 'verify'].includes(command);
  return result === 'in-sync' && !compares ? span('ok', 'good') : STATUS[result];
}

import type { HistoryResult, HostRecord, RunRecord } from '../results/history.js';
import { count } from '../support/count.js';
import { changeLine } from './changes.js';
import { type Document, line, type Section, span, type Span, STATUS, table } from './document.js';
import { toTheSecond, userOf } from './heading.js';

const RESULTS: Readonly<Record<RunRecord['result'], Span>> = {
  ...STATUS,
  running: span('running', 'warn'),
  'cut-short': span('cut short', 'bad'),
};

export function describeHistory({ runs }: HistoryResult): Document {
  return {
    sections: runs.map(runSection),
    summary: span(
      runs.length > 0 ? `${count(runs.length, 'run')}, newest first.` : 'No run is on record.',
    ),
  };
}

function runSection(run: RunRecord): Section {
  const { changes, hosts } = run;
  const facts = Object.entries({
    run: run.id,
    inventory: run.name,
    by: userOf(run.by),
    reason: run.reason,
    revision: run.revision,
    ended: run.endedAt && toTheSecond(run.endedAt),
    flags: run.ignoredWindow && '--ignore-window',
    detail: run.detail,
  }).flatMap(([name, value]) => (value ? [[name, value] as const] : []));
  const dropped = [
    [run.changeCount - changes.length, 'further change'],
    [run.hostCount - hosts.length, 'host'],
  ] as const;
  return {
    title: [span(`${toTheSecond(run.startedAt)} ${run.command}: `, 'strong'), RESULTS[run.result]],
    lines: [
      ...table(facts),
      ...changes.map(changeLine),
      ...table(hosts.map((host) => [host.name, describeHost(host)])),
      ...dropped
        .filter(([amount]) => amount > 0)
        .map(([amount, what]) =>
          line(`Not kept, for lack of room: ${count(amount, what)}.`, 'dim'),
        ),
    ],
  };
}

function describeHost({ outcome, code, restarts, startedAt, endedAt }: HostRecord): string {
  return [
    outcome.replace('-', ' ') + (code === null ? '' : ` (${code})`),
    restarts > 0 && count(restarts, 'restart'),
    `from ${toTheSecond(startedAt)}${endedAt === null ? '' : ` to ${toTheSecond(endedAt)}`}`,
  ]
    .filter(Boolean)
    .join(', ');
}

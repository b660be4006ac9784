/** The stored form of past runs: JSON, compressed because the hosts of a run look much alike. */
import { gunzipSync, gzipSync } from 'node:zlib';
import * as z from 'zod/mini';
import type { Notes } from '../kubernetes/types.js';
import type { Change } from '../plan/types.js';
import { parseJson } from '../support/json.js';
import { HOST_OUTCOMES, type HostRecord, type RunRecord } from '../results/history.js';
import { RUN_RESULTS } from '../results/types.js';
import { readNote, serialise } from './format.js';

export const HISTORY_NOTE = 'history';

export interface HistoryNote {
  /** Oldest first. */
  readonly runs: readonly RunRecord[];
  /** Whether earlier runs have moved to the archive. */
  readonly archived: boolean;
}

/** Name, seconds after the run began, seconds taken, outcome, restarts, code. */
const row = z.tuple([
  z.string(),
  z.int32(),
  z.nullable(z.int32()),
  z.enum(HOST_OUTCOMES),
  z.number(),
  z.nullable(z.string()),
]);
type Row = z.infer<typeof row>;

const anyChange = z.object({ kind: z.string(), name: z.string(), action: z.string() });

const storedRun = z.object({
  id: z.string(),
  command: z.string(),
  startedAt: z.iso.datetime(),
  endedAt: z.nullable(z.string()),
  by: z.string(),
  reason: z.nullable(z.string()),
  revision: z.nullable(z.string()),
  result: z.enum(RUN_RESULTS),
  name: z.optional(z.string()),
  detail: z.optional(z.string()),
  ignoredWindow: z.optional(z.literal(true)),
  changes: z.array(z.custom<Change>((change) => anyChange.safeParse(change).success)),
  changeCount: z.number(),
  hosts: z.array(row),
  hostCount: z.number(),
});
const schema = z.object({
  archived: z.boolean(),
  runs: z.pipe(z.transform(unpack), z.array(storedRun)),
});

export function historyIn(notes: Notes): HistoryNote {
  const { runs = [], archived = false } = readNote(notes, HISTORY_NOTE, schema) ?? {};
  return {
    archived,
    runs: runs.map((run) => ({ ...run, hosts: run.hosts.map((host) => fromRow(host, run)) })),
  };
}

/** For estimates and hints, which a damaged history must not turn into an error. */
export function recentRuns(notes: Notes): readonly RunRecord[] {
  try {
    return historyIn(notes).runs;
  } catch {
    return [];
  }
}

export function historyNote({ runs, archived }: HistoryNote): string {
  const stored = runs.map((run) => ({ ...run, hosts: run.hosts.map((host) => toRow(host, run)) }));
  return serialise({ archived, runs: gzipSync(JSON.stringify(stored)).toString('base64') });
}

function unpack(base64: unknown): unknown {
  try {
    return parseJson(gunzipSync(Buffer.from(String(base64), 'base64')).toString());
  } catch {
    return undefined;
  }
}

function toRow(host: HostRecord, run: { startedAt: string }): Row {
  const start = secondsOf(host.startedAt);
  const taken = host.endedAt === null ? null : secondsOf(host.endedAt) - start;
  return [
    host.name,
    start - secondsOf(run.startedAt),
    taken,
    host.outcome,
    host.restarts,
    host.code,
  ];
}

function fromRow(
  [name, after, taken, outcome, restarts, code]: Row,
  run: { startedAt: string },
): HostRecord {
  const start = secondsOf(run.startedAt) + after;
  const endedAt = taken === null ? null : timeOf(start + taken);
  return { name, startedAt: timeOf(start), endedAt, outcome, restarts, code };
}

function secondsOf(time: string): number {
  return Math.floor(Date.parse(time) / 1000);
}

function timeOf(seconds: number): string {
  return new Date(seconds * 1000).toISOString();
}

import type { NoteWriter } from '../kubernetes/types.js';
import type { Revision } from '../plan/revision.js';
import { leadingHalt } from '../results/halts.js';
import type { Halt } from '../results/types.js';
import { shorten } from '../support/shorten.js';
import { type State, type StoredHalt, updateState } from './notes.js';

const MAX_HALTS = 20;
const MAX_CAUSE_LENGTH = 500;

/** The `host` of a halt that `wproxy halt` made. */
export const EVERY_HOST = '*';

/** The halts as they are shown, oldest first. Those that list `desired` do so by its name. */
export function haltsIn(
  { halted }: Pick<State, 'halted'>,
  desired: Revision | null = null,
): Halt[] {
  return halted.map(({ hashes, revisions, cause, ...halt }) => ({
    revisions: revisions.map((name, index) =>
      desired && (hashes?.[index] ?? name) === desired.hash ? desired.name : name,
    ),
    ...halt,
    cause: shorten(cause, MAX_CAUSE_LENGTH),
  }));
}

/** The halt that keeps a sync from rolling this revision out. */
export function haltOf(state: State, revision: Revision): Halt | undefined {
  return leadingHalt(haltsIn(state, revision), revision.name);
}

/** The halt that a node's failure with this revision has caused. */
export function failureOf(state: Pick<State, 'halted'>, revision: Revision): Halt | undefined {
  return haltsIn(state, revision).find(
    ({ by, revisions }) => !by && revisions.includes(revision.name),
  );
}

export function revisionsOf({ revisions, hashes }: StoredHalt): Revision[] {
  return revisions.map((name, index) => ({ name, hash: hashes?.[index] ?? name }));
}

/**
 * A revision has one halt for failures: the first. A command's halt replaces its earlier one. Returns
 * the halt that stands, and whether it is the given one.
 */
export async function addHalt(
  writer: NoteWriter,
  revisions: readonly Revision[],
  given: Omit<Halt, 'revisions'>,
): Promise<{ halt: Halt; isNew: boolean }> {
  const names = revisions.map(({ name }) => name);
  const halt = { revisions: names, ...given, cause: shorten(given.cause, MAX_CAUSE_LENGTH) };
  const isReplaced = (earlier: StoredHalt): boolean =>
    earlier.by === halt.by &&
    (halt.by === 'halt' ||
      ((earlier.node ?? earlier.host) === (halt.node ?? halt.host) &&
        earlier.revisions.every((name) => names.includes(name))));
  let first: Halt | undefined;
  await updateState(writer, (state) => {
    first = halt.by ? undefined : revisions[0] && failureOf(state, revisions[0]);
    if (first) return {};
    const hashes = revisions.map(({ hash }) => hash);
    const all = [...state.halted.filter((each) => !isReplaced(each)), { ...halt, hashes }];
    return {
      halted: all.filter(({ by }, index) => by === 'halt' || index >= all.length - MAX_HALTS),
    };
  });
  // A write whose answer was lost is tried again, and then finds its own halt.
  const isNew = !first || (first.host === halt.host && first.since === halt.since);
  return { halt: first ?? halt, isNew };
}

/** Returns the halts that `picks` chose and those that remain. */
export async function liftHalts(
  writer: NoteWriter,
  picks: (halt: Halt) => boolean,
): Promise<{ lifted: Halt[]; kept: Halt[] }> {
  const lifted = new Map<string, Halt>();
  let kept: StoredHalt[] = [];
  await updateState(writer, (state) => {
    for (const halt of haltsIn(state).filter(picks)) lifted.set(JSON.stringify(halt), halt);
    kept = state.halted.filter((halt) => !picks(halt));
    return { halted: kept };
  });
  return { lifted: [...lifted.values()], kept: haltsIn({ halted: kept }) };
}

/** Which revision a host holds, kept on its Node so that no host has to be dialled to tell. */
import type { ClusterNode } from '../kubernetes/types.js';
import type { HostSummary } from '../results/types.js';
import type { State } from './notes.js';

export const REVISION_LABEL = 'wproxy/revision';
const CHANGED_LABEL = 'wproxy/changed-at';
const UNDONE_LABEL = 'wproxy/undone';

export interface Mark {
  /** The revision that wproxy last verified there. Null for values that no revision names. */
  readonly revision: string | null;
  /** When a sync wrote it, in milliseconds since 1970. 0 if none did, or if the host went back to it. */
  readonly changedAt: number;
  /** The halted revision that the host has gone back from, and the time of that halt. */
  readonly undone?: { readonly revision: string; readonly at: number };
}

/** A host, and its Node if it has one. */
export interface Place {
  readonly host: HostSummary;
  readonly node: ClusterNode | null;
}

/** Two inventories may give one name to different hosts, so stored state never goes by that name. */
export function idOf({ host, node }: Place): string {
  return node?.name ?? `${host.address}:${host.port}`;
}

/** Null if wproxy has never marked the host. */
export function storedMark(place: Place, { marks }: Pick<State, 'marks'>): Mark | null {
  if (place.node) return markOn(place.node);
  return marks.find(({ id }) => id === idOf(place)) ?? null;
}

export function markOf(place: Place, state: State): Mark | null {
  return storedMark(place, state) ?? state.remnants.markOf?.(place.host.name) ?? null;
}

export function markOn({ labels }: ClusterNode): Mark | null {
  const { [REVISION_LABEL]: revision = null, [CHANGED_LABEL]: changedAt } = labels;
  if (revision === null && changedAt === undefined) return null;
  const [, name, at] = /^(\w+)\.(\d{1,15})$/.exec(labels[UNDONE_LABEL] ?? '') ?? [];
  const undone = name === undefined ? undefined : { revision: name, at: Number(at) };
  return { revision, changedAt: Number(changedAt) || 0, undone };
}

/** Null removes the labels. */
export function labelsFor(mark: Mark | null): Record<string, string | null> {
  return {
    [REVISION_LABEL]: mark?.revision ?? null,
    [CHANGED_LABEL]: mark && String(mark.changedAt),
    [UNDONE_LABEL]: mark?.undone ? `${mark.undone.revision}.${mark.undone.at}` : null,
  };
}

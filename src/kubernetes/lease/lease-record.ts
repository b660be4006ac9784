import { WproxyError } from '../../support/errors.js';
import type { LockHolder, NoteChanges, Notes, Renewal } from '../types.js';

const FORMAT = 2;
const FORMAT_KEY = 'lock.wproxy/format';
/** Unique to one acquisition, since two runs can go by the same identity. */
const CLAIM_KEY = 'lock.wproxy/claim';
const NOTE_PREFIX = 'wproxy/';
/** A GitOps tool that once applied the Lease would delete it, halts and all, when it leaves Git. */
const NEVER_PRUNE = {
  'kustomize.toolkit.fluxcd.io/prune': 'disabled',
  'argocd.argoproj.io/sync-options': 'Prune=false',
};

/** A Lease. Updates send back whatever else it holds, its UID and resourceVersion included. */
export interface LeaseRecord {
  readonly apiVersion: string;
  readonly kind: 'Lease';
  readonly metadata: {
    readonly name: string;
    readonly namespace: string;
    readonly annotations?: Readonly<Record<string, string>>;
  };
  readonly spec?: {
    readonly holderIdentity?: string;
    readonly leaseDurationSeconds?: number;
    readonly acquireTime?: string;
    readonly renewTime?: string;
    readonly leaseTransitions?: number;
  };
}

export interface Claim {
  readonly id: string;
  readonly identity: string;
  readonly durationMs: number;
}

export function checkFormat({ metadata }: LeaseRecord): void {
  const format = metadata.annotations?.[FORMAT_KEY];
  if (format === undefined || Number(format) <= FORMAT) return;
  throw new WproxyError(
    'newer-format',
    `Lease ${metadata.namespace}/${metadata.name} has format ${format}, and this wproxy knows only format ${FORMAT}`,
    'Upgrade wproxy: a newer version has run on this cluster.',
  );
}

export function holderOf({ spec }: LeaseRecord): LockHolder | null {
  if (!spec?.holderIdentity) return null;
  return { identity: spec.holderIdentity, since: spec.acquireTime ?? spec.renewTime ?? '' };
}

export function isHeldBy({ metadata, spec }: LeaseRecord, claim: Claim): boolean {
  return spec?.holderIdentity === claim.identity && metadata.annotations?.[CLAIM_KEY] === claim.id;
}

/** Changes with each renewal or new holder, but not when someone edits a label or a note. */
export function pulseOf({ metadata, spec }: LeaseRecord): string {
  return [spec?.holderIdentity, spec?.renewTime, metadata.annotations?.[CLAIM_KEY]].join(' ');
}

export function notesOf({ metadata }: LeaseRecord): Record<string, string> {
  return Object.fromEntries(
    Object.entries(metadata.annotations ?? {})
      .filter(([key]) => key.startsWith(NOTE_PREFIX))
      .map(([key, value]) => [key.slice(NOTE_PREFIX.length), value]),
  );
}

export function withNotes(record: LeaseRecord, change: (notes: Notes) => NoteChanges): LeaseRecord {
  const changes = Object.entries(change(notesOf(record)));
  return annotated(record, {
    [FORMAT_KEY]: String(FORMAT),
    ...Object.fromEntries(changes.map(([key, text]) => [NOTE_PREFIX + key, text])),
  });
}

/** A JSON Patch that fails only if one of the annotations that it changes has changed meanwhile. */
export function annotationPatch(from: LeaseRecord, to: LeaseRecord): object[] {
  const [before = {}, after = {}] = [from, to].map(({ metadata }) => metadata.annotations);
  return Object.keys({ ...before, ...after })
    .filter((key) => before[key] !== after[key])
    .flatMap((key) => {
      const path = `/metadata/annotations/${key.replaceAll('/', '~1')}`;
      return [
        { op: 'test', path, value: before[key] ?? null },
        { op: key in after ? 'add' : 'remove', path, value: after[key] },
      ];
    });
}

export function renewalOf({ spec }: LeaseRecord, now: Date): Renewal | undefined {
  if (!spec?.holderIdentity || spec.renewTime === undefined) return undefined;
  const silentMs = now.getTime() - Date.parse(spec.renewTime);
  return {
    renewed: spec.renewTime,
    lapsed: silentMs > (spec.leaseDurationSeconds ?? Infinity) * 1000,
  };
}

export function claimed(record: LeaseRecord, claim: Claim, now: Date): LeaseRecord {
  if (isHeldBy(record, claim)) return renewed(record, now);
  const transitions = record.spec?.leaseTransitions ?? 0;
  return {
    ...annotated(record, { [FORMAT_KEY]: String(FORMAT), [CLAIM_KEY]: claim.id }),
    spec: {
      holderIdentity: claim.identity,
      leaseDurationSeconds: Math.ceil(claim.durationMs / 1000),
      acquireTime: microTime(now.getTime()),
      renewTime: microTime(now.getTime()),
      leaseTransitions: record.spec?.acquireTime === undefined ? transitions : transitions + 1,
    },
  };
}

export function renewed(record: LeaseRecord, now: Date): LeaseRecord {
  // Waiting runs watch for a change, so renewTime advances even if the wall clock does not.
  const last = Date.parse(record.spec?.renewTime ?? '') || 0;
  const renewTime = microTime(Math.max(now.getTime(), last + 1));
  return { ...record, spec: { ...record.spec, renewTime } };
}

export function released(record: LeaseRecord): LeaseRecord {
  return {
    ...annotated(record, { [CLAIM_KEY]: null }),
    spec: { ...record.spec, holderIdentity: '', leaseDurationSeconds: 1 },
  };
}

function annotated(record: LeaseRecord, changes: Record<string, string | null>): LeaseRecord {
  const all: typeof changes = { ...record.metadata.annotations, ...NEVER_PRUNE, ...changes };
  const kept = Object.entries(all).filter((entry): entry is [string, string] => entry[1] !== null);
  return { ...record, metadata: { ...record.metadata, annotations: Object.fromEntries(kept) } };
}

/** The server insists on exactly six fractional digits. */
function microTime(ms: number): string {
  return new Date(ms).toISOString().replace('Z', '000Z');
}

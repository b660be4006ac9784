/** For each inventory: the problem that stands, and what the webhook has still to hear. */
import { hash } from 'node:crypto';
import * as z from 'zod/mini';
import type { Inventory } from '../inventory/types.js';

const cause = z.object({
  code: z.string(),
  message: z.string(),
  hint: z.string(),
  /** Absent if the run as a whole failed. `hosts` are then those that it left unfinished. */
  step: z.optional(z.string()),
  hosts: z.array(z.string()),
});

const standing = z.object({
  problem: z.optional(z.object({ since: z.string(), causes: z.array(cause), isTold: z.boolean() })),
  /** The revision of a sync that began and failed. The next sync of it is a retry. */
  retrying: z.optional(z.nullable(z.string())),
  /** Oldest first. */
  undelivered: z.array(z.looseObject({ event: z.string() })),
});

/**
 * Two digests, of which one has to match. A copy of the inventory on another machine has the same
 * `hosts`. An inventory whose hosts were edited has the same `place`.
 */
const owner = z.object({ hosts: z.string(), place: z.string() });

export const problemRecord = z.object({ owner, standing });

export type Cause = z.infer<typeof cause>;
export type Standing = z.infer<typeof standing>;
export type Owner = z.infer<typeof owner>;
type Records = readonly z.infer<typeof problemRecord>[];

export const NOTHING_STANDS: Standing = { undelivered: [] };

/** Nothing removes the record of an inventory that has been deleted, except newer ones. */
const MAX_RECORDS = 10;

export function ownerOf({ name, path, hostsDigest }: Inventory): Owner {
  return { hosts: hostsDigest, place: hash('sha256', `${name ?? ''} ${path}`).slice(0, 12) };
}

export function standingOf(records: Records, owner: Owner): Standing {
  return recordOf(records, owner)?.standing ?? NOTHING_STANDS;
}

export function withStanding(records: Records, owner: Owner, standing: Standing): Records {
  const others = records.filter((record) => record !== recordOf(records, owner));
  if (isSame(standing, NOTHING_STANDS)) return others;
  return [...others, { owner, standing }].slice(-MAX_RECORDS);
}

export function isSame(a: Standing, b: Standing): boolean {
  // Parsing puts the keys in one order.
  return JSON.stringify(standing.parse(a)) === JSON.stringify(standing.parse(b));
}

function recordOf(records: Records, { hosts, place }: Owner): Records[number] | undefined {
  return (
    records.find(({ owner }) => owner.hosts === hosts) ??
    records.find(({ owner }) => owner.place === place)
  );
}

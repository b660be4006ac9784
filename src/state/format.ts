import * as z from 'zod/mini';
import type { NoteChanges } from '../kubernetes/types.js';
import { WproxyError } from '../support/errors.js';
import { parseJson } from '../support/json.js';

const versioned = z.object({ version: z.number() });

export function serialise(state: object, version = 1): string {
  return JSON.stringify({ version, ...state });
}

/** Parses stored state. Throws if it is damaged or too new, and never treats that as empty. */
export function deserialise<T>(
  text: string,
  schema: z.ZodMiniType<T>,
  what: string,
  newest = 1,
): T {
  const json = parseJson(text);
  const version = versioned.safeParse(json).data?.version;
  if (version !== undefined && version > newest) {
    throw new WproxyError(
      'newer-format',
      `${what} has format version ${version}, and this wproxy reads up to ${newest}`,
      'Upgrade wproxy.',
    );
  }
  const parsed = schema.safeParse(json);
  if (version !== undefined && version >= 1 && parsed.success) return parsed.data;
  throw new WproxyError(
    'damaged-state',
    `${what} is damaged`,
    'Check that wproxy has left no node cordoned or down, then remove the damaged record.',
  );
}

/** Null when the lock has no such note. */
export function readNote<T>(
  notes: NoteChanges,
  key: string,
  schema: z.ZodMiniType<T>,
  newest = 1,
): T | null {
  const note = notes[key] ?? null;
  return note === null
    ? null
    : deserialise(note, schema, `The note wproxy/${key} on the lock`, newest);
}

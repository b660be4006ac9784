import * as z from 'zod';
import { WproxyError } from '../support/errors.js';
import { decodeText } from '../support/files.js';
import { parseJson } from '../support/json.js';
import { shortText } from './host-text.js';
import { OVERRIDE_LAYERS, type Ledger } from './types.js';

const FORMAT_VERSION = 2;
const LOCATION = '%SystemRoot%\\wproxy\\ledger.json';

const stored = z.object({ value: z.string(), kind: z.string() }).nullable();
const certificate = z.object({ thumbprint: shortText, der: z.string() });
const placed = certificate.extend({ present: z.boolean() });
const winhttp = z.object({ proxy: z.string(), bypass: z.string() });

// Give a new kind of setting its own list, with a default for the ledgers that lack it.
const ownership = z.object({
  variables: z.array(
    z.object({
      name: z.string(),
      original: stored,
      written: z.array(z.string()).optional(),
      secret: z.boolean(),
    }),
  ),
  certificates: z.array(certificate),
  intermediates: z.array(certificate).default([]),
  winhttp: z.array(z.object({ written: winhttp, original: winhttp })).default([]),
});

const values = z.object({
  variables: z.array(z.object({ name: z.string(), stored })),
  certificates: z.array(placed),
  intermediates: z.array(placed).default([]),
  winhttp: z.array(winhttp).default([]),
  overrides: z.array(
    z.object({ service: shortText, layer: z.enum(OVERRIDE_LAYERS), entries: z.array(z.string()) }),
  ),
});

const applied = z.object({
  revision: shortText,
  name: shortText.optional(),
  undone: z.boolean(),
  previous: values,
  previouslyOwned: ownership,
  previousRevision: shortText.optional(),
});
const rollout = applied.extend({ id: shortText });

const ledger: z.ZodType<Ledger> = z.object({
  owned: ownership,
  change: applied.extend({
    at: shortText,
    boot: shortText,
    needsRestart: z.boolean(),
    earlierRollout: rollout.optional(),
  }),
  rollout,
  halted: z
    .array(z.object({ revision: shortText, since: shortText, resumed: shortText }))
    .default([]),
  restarts: z.object({
    key: z.string(),
    count: z.number(),
    recent: z.array(z.object({ key: z.string(), inventory: z.string() })).optional(),
  }),
  bootRecord: z
    .object({ booted: values.shape.variables, written: values.shape.variables })
    .optional(),
});

/** In version 1, the rollout was always that of the last change, and no list had the halts. */
const firstVersion = z
  .looseObject({
    change: z.looseObject({
      revision: shortText,
      at: shortText,
      undone: z.boolean(),
      needsRestart: z.boolean(),
    }),
    rollout: z.looseObject({}),
    restarts: z.looseObject({ key: z.string() }),
  })
  .transform((old): unknown => {
    const { revision, undone, needsRestart, at: since } = old.change;
    // The key is the revision, and then the times of the latest resumes.
    const resumed = old.restarts.key.split(/[/+]/).slice(1).sort().at(-1) ?? '';
    const halted = undone && needsRestart ? [{ revision, since, resumed }] : [];
    return { ...old, rollout: { ...old.rollout, revision, undone }, halted };
  })
  .pipe(ledger);

const versioned = z.object({ formatVersion: z.int().min(1) });

/** The file's bytes, as base64. */
export function encodeLedger(content: Ledger): string {
  const text = JSON.stringify({ formatVersion: FORMAT_VERSION, ...content }, null, 2);
  return Buffer.from(text).toString('base64');
}

export function decodeLedger(base64: string): Ledger {
  const json = parseJson(decodeText(Buffer.from(base64, 'base64')));
  if (json === undefined) throw damaged('it is not JSON');
  const version = versioned.safeParse(json).data?.formatVersion;
  if (version === undefined) throw damaged('it has no format version');
  if (version > FORMAT_VERSION) {
    throw new WproxyError(
      'ledger-too-new',
      `The ledger ${LOCATION} has format version ${version}, and this wproxy reads up to ${FORMAT_VERSION}`,
      'Upgrade wproxy: a newer one has managed this host.',
    );
  }
  const parsed = (version === 1 ? firstVersion : ledger).safeParse(json);
  if (parsed.success) return parsed.data;
  throw damaged(`${parsed.error.issues[0]?.path.join('.') ?? ''} is missing or wrong`);
}

function damaged(cause: string): WproxyError {
  return new WproxyError(
    'ledger-damaged',
    `The ledger ${LOCATION} is damaged: ${cause}`,
    'Restore the file, or delete it. Without it, wproxy cannot roll back or remove what it added.',
  );
}

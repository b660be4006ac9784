// The building blocks of the schema. Every scalar arrives as text, and each error text is a remedy.
import * as z from 'zod/mini';
import { MAX_LISTED } from './mistakes.js';
import { findSpelling, fold, suggestion } from '../support/spelling.js';
import { parseBoolean, parseDuration } from './values.js';
import { isMapping } from '../support/yaml/load.js';

type Schema<T = unknown> = z.ZodMiniType<T>;
type Shape = Record<string, Schema>;

export function optional<T>(schema: Schema<T>, description: string): z.ZodMiniOptional<Schema<T>> {
  return z.optional(schema).register(z.globalRegistry, { description });
}

/** A key with a default, which is given as a user would type it. */
export function withDefault<T>(
  schema: Schema<T>,
  fallback: string | number | boolean,
  description: string,
): Schema<T> {
  const defaulted = z.prefault(schema, String(fallback));
  return defaulted.register(z.globalRegistry, { description, typedDefault: fallback });
}

/** A scalar that `parse` turns into a value. `json` says how editors should check it. */
export function parsed<T>(
  remedy: string,
  parse: (text: string) => T | undefined,
  json: z.core.JSONSchema.BaseSchema = {},
): Schema<T> {
  const convert = z.transform((input: string, context) => {
    const value = parse(input);
    if (value === undefined) context.issues.push({ code: 'custom', message: remedy, input });
    return value as T;
  });
  return z.pipe(z.string(remedy).register(z.globalRegistry, json), convert);
}

export function matching(pattern: RegExp, remedy: string): Schema<string> {
  return parsed(remedy, (text) => (pattern.test(text) ? text : undefined));
}

export function line(what: string): Schema<string> {
  return matching(/^\P{Cc}+$/u, `Write ${what} on one line, in single quotes if it holds a \\.`);
}

export function choice<const T extends string>(
  names: readonly T[],
  synonyms: Readonly<Record<string, T>> = {},
): Schema<T> {
  const parse = (text: string): T | undefined =>
    findSpelling(text, names) ?? synonyms[findSpelling(text, Object.keys(synonyms)) ?? ''];
  return parsed(`Write one of: ${names.join(', ')}.`, parse, { enum: [...names] });
}

export function duration(range: string, allows: (ms: number) => boolean): Schema<number> {
  const parse = (text: string): number | undefined => {
    const ms = parseDuration(text);
    return ms !== undefined && allows(ms) ? ms : undefined;
  };
  const remedy = `Write a duration with its unit, such as 30s, 10m or 1h30m: ${range}.`;
  return parsed(remedy, parse, { pattern: '^(\\d+(\\.\\d+)? *[A-Za-z]+ *)+$' });
}

export const flag = parsed('Write true or false.', parseBoolean, { type: 'boolean' });

/** A list, or a single item. Empty items stay as null, so that errors name the right index. */
export function list<T>(item: Schema<T>, remedy: string): Schema<(T | null)[]> {
  return z.pipe(
    z.union([z.array(z.nullable(item)), item], remedy),
    z.transform((value) => (Array.isArray(value) ? value : [value])),
  );
}

/** A map with known keys, in any spelling. A key without a value counts as left out. */
export function section<S extends Shape>(
  shape: S,
  remedy?: string,
): Schema<z.output<z.ZodMiniObject<S, z.core.$strict>>> {
  const known = Object.keys(shape);
  // Zod has one message for all unknown keys, so the message holds one line for each key.
  const error = (issue: z.core.$ZodRawIssue): string =>
    issue.code === 'unrecognized_keys'
      ? issue.keys
          .slice(0, MAX_LISTED)
          .map((key) => unknownKeyRemedy(key, known))
          .join('\n')
      : (remedy ?? `Write a map. Its keys are ${known.join(', ')}.`);
  return z.pipe(
    z.transform((value) => (isMapping(value) ? respell(value, known) : value)),
    z.strictObject(shape, { error }) as Schema<z.output<z.ZodMiniObject<S, z.core.$strict>>>,
  );
}

/** Renames keys to their known spelling. If two spellings disagree, one stays and is refused. */
export function respell(
  map: Readonly<Record<string, unknown>>,
  known: readonly string[],
): Record<string, unknown> {
  const result: Record<string, unknown> = {};
  let byFolded: Map<string, string> | undefined;
  const meant = (typed: string): string | undefined =>
    (byFolded ??= new Map(known.map((key) => [fold(key), key]))).get(fold(typed));
  for (const [typed, value] of Object.entries(map)) {
    const key = known.includes(typed) ? typed : meant(typed);
    if (key === undefined) result[typed] = value;
    else if (value !== null) {
      result[(map[key] ?? result[key] ?? value) === value ? key : typed] = value;
    }
  }
  return result;
}

export function unknownKeyRemedy(key: string, known: readonly string[]): string {
  const same = findSpelling(key, known);
  if (same !== undefined) return `It is another spelling of ${same}, which is set too. Keep one.`;
  return `${suggestion(key, known)}The keys here are ${known.join(', ')}.`;
}

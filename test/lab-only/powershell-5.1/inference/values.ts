/** What an expression may yield, as far as can be told without running it. */
import { OBJECT, STRING, type Framework } from '../framework.js';
import type { Node } from '../tree.js';

export const HASHTABLE = 'System.Collections.Hashtable';

export const UNKNOWN = { is: 'unknown' } as const;

/** Each is one object, however often it is met, so that a Set holds it once. */
export type Value =
  | typeof UNKNOWN
  /** An instance of the type with this name. */
  | string
  /** `[IO.File]` itself. */
  | { readonly is: 'type'; readonly name: string }
  /** An array that the script builds. */
  | { readonly is: 'list'; readonly items: Slot }
  /** A hashtable that the script builds. The field `*` stands for keys that are computed. */
  | { readonly is: 'table'; readonly fields: Map<string, Slot> }
  | { readonly is: 'block'; readonly body: Node }
  /** What Import-NativeFunction returns: the type of each `name/argument count`. */
  | { readonly is: 'native'; readonly functions: Map<string, string | undefined> };

/** All that is ever put in a variable, a field or an array. */
export type Slot = Set<Value>;

export function only<Is extends Exclude<Value, string>['is']>(values: readonly Value[], is: Is) {
  return values.filter((it): it is Extract<Value, { is: Is }> => Object(it).is === is);
}

export function instanceOf(type: string | undefined): Value[] {
  if (type === 'System.Void') return [];
  return [type === undefined || type === OBJECT ? UNKNOWN : type];
}

/** The .NET type whose members the value has, if it is known. */
export function typeOf(value: Value): string | undefined {
  if (typeof value === 'string') return value;
  const types = { list: `${OBJECT}[]`, table: HASHTABLE, block: 'ScriptBlock' };
  return { ...types, type: 'System.Type', native: 'System.Type', unknown: undefined }[value.is];
}

/** What a pipeline or `foreach` takes out of the value. Undefined if it passes whole. */
export function itemsOf(framework: Framework, value: Value): Value[] | undefined {
  if (typeof value !== 'string') return value.is === 'list' ? [...value.items] : undefined;
  if (value.endsWith('[]')) return instanceOf(value.slice(0, -2));
  const [enumerator] = framework.find(value, {
    name: 'GetEnumerator',
    isStatic: false,
    argumentCount: 0,
  });
  const isDictionary = framework.lineageOf(value).includes('System.Collections.IDictionary');
  if (!enumerator || isDictionary || value === STRING) return undefined;
  return instanceOf(framework.find(enumerator.type, { name: 'Current', isStatic: false })[0]?.type);
}

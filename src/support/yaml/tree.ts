// One walk over a parsed document, which repairs or refuses what YAML reads otherwise than meant.
import {
  isCollection,
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  Scalar,
  visit,
  type Document,
  type Node,
  type Pair,
} from 'yaml';
import { isGarbled, MAX_FILE_BYTES, NOT_UTF8 } from '../files.js';
import { getOrCreate } from '../maps.js';
import { findSpelling, isPlainWord } from '../spelling.js';
import {
  BACKSLASH,
  QUOTE_IT,
  STAR,
  TOO_DEEP,
  TYPOGRAPHIC_QUOTE,
  type Explanation,
} from './syntax.js';

export type KeyPath = readonly (string | number)[];

/** In other tools' files, the last of two equal keys wins, and tags and odd quoting are allowed. */
export type Dialect = 'strict' | 'ansible' | 'kubectl';

interface Origin {
  readonly source: string;
  readonly dialect: Dialect;
  readonly at: (offset: number) => string;
  readonly refuse: (offset: number, explanation: Explanation) => never;
}

/** Of a value, with its aliases expanded. */
interface Extent {
  readonly size: number;
  readonly depth: number;
}

const TYPOGRAPHIC = /^[“”„‘’‚«].*[“”‘’»]$/s;
/** An entry of a map takes two levels. */
const MAX_DEPTH = 128;
/** Added to each value's length when measuring the file with its aliases expanded. */
const VALUE_WEIGHT = 20;
const MAX_EXPANDED_SIZE = 2 * MAX_FILE_BYTES;
const BOMB: Explanation = ['aliases expand this file to over 10 MB', 'Use fewer aliases.'];

/** Also puts each alias's value in its place, so that a position can be found through it. */
export function prepareTree(
  document: Document,
  origin: Origin,
): { offsetOf: (path: KeyPath) => number; warnings: string[] } {
  const anchors = new Map<string, Node>();
  const anchored = new Set<Node>();
  const keys = new Map<unknown, Map<string, Pair>>();
  const warnings = new Set<string>();
  const refuse = (node: unknown, why: Explanation): never => origin.refuse(startOf(node), why);
  const warn = (node: Node, repair: string): void =>
    void warnings.add(`${origin.at(startOf(node))}: ${repair}`);

  // The library's `maxAliasCount` cannot do this: it lets a bomb of empty lists through.
  const extents = new Map<unknown, Extent>();
  let expanded = 0;
  const expand = (alias: Node, value: Node, above: readonly unknown[]): Node => {
    if (above.includes(value)) refuse(alias, TOO_DEEP);
    const { size, depth } = extentOf(value, extents);
    if (above.length + depth > MAX_DEPTH) refuse(alias, TOO_DEEP);
    expanded += size;
    return expanded > MAX_EXPANDED_SIZE ? refuse(alias, BOMB) : value;
  };

  visit(document, {
    Alias(_, alias, above) {
      const value = anchors.get(alias.source);
      if (value) return expand(alias, value, above);
      if (!alias.source.startsWith('.')) refuse(alias, STAR);
      warn(alias, 'an unquoted value starts with *, and is read as text. Put it in quotes.');
      return Object.assign(new Scalar(`*${alias.source}`), { range: alias.range });
    },
    Value(role, node, above) {
      const isAliased = anchored.has(node);
      if (node.anchor && !isAliased) {
        anchors.set(node.anchor, node);
        anchored.add(node);
      }
      if (above.length > MAX_DEPTH) refuse(node, TOO_DEEP);
      const fault = faultOf(role, node, above, origin);
      if (fault) refuse(node, fault);
      if (!isScalar(node)) return isAliased ? visit.SKIP : undefined;

      if (node.type === 'PLAIN' && !node.tag && TYPOGRAPHIC.test(node.source ?? '')) {
        warn(node, 'the typographic quotes around a value are ignored. Use straight ones.');
        node.value = node.source?.slice(1, -1);
      }
      const [map, pair] = above.slice(-2);
      if (role !== 'key' || !isPair(pair) || isMergeKey(node)) return undefined;
      const name = (typeof node.value === 'string' ? node.value : (node.source ?? '')).trim();
      const siblings = getOrCreate(keys, map, () => new Map<string, Pair>());
      const first = siblings.get(name) ?? pair;
      if (first !== pair && origin.dialect === 'strict') {
        const cause = `${isPlainWord(name) ? name : 'this key'} is already set at ${origin.at(startOf(first.key))}`;
        refuse(node, [cause, 'Keep one of the two.']);
      }
      siblings.set((node.value = name), pair);
      return undefined;
    },
  });

  /** Keys match in any spelling. */
  const offsetOf = (path: KeyPath): number => {
    let [node, place]: unknown[] = [document.contents, document.contents];
    for (const step of path) {
      // A single item can stand for a list of one.
      if (step === 0 && !isSeq(node)) continue;
      const pairs = keys.get(node);
      const typed = String(step);
      const pair = pairs?.get(typed) ?? pairs?.get(findSpelling(typed, [...pairs.keys()]) ?? typed);
      node = isSeq(node) ? node.get(step, true) : pair?.value;
      place = pair?.key ?? node ?? place;
    }
    return startOf(place);
  };
  return { offsetOf, warnings: [...warnings] };
}

function extentOf(node: unknown, known: Map<unknown, Extent>): Extent {
  return getOrCreate(known, node, () => {
    const parts = isPair(node) ? [node.key, node.value] : isCollection(node) ? node.items : [];
    const own = isPair(node) ? 0 : VALUE_WEIGHT + ((isScalar(node) && node.source) || '').length;
    const inner = parts.map((part) => extentOf(part, known));
    return {
      size: inner.reduce((sum, { size }) => sum + size, own),
      depth: inner.reduce((most, { depth }) => Math.max(most, depth + 1), 0),
    };
  });
}

function faultOf(
  role: unknown,
  node: Node,
  above: readonly unknown[],
  { source, dialect }: Origin,
): Explanation | undefined {
  const text = isScalar(node) ? (node.source ?? '') : '';
  const isUsableKey =
    isScalar(node) && (dialect !== 'strict' || !['', '__proto__'].includes(text.trim()));
  if (role === 'key' && !isUsableKey) {
    return ['a key must be a name', `If it starts with { or [: ${QUOTE_IT}`];
  }
  const owner = above.at(role === 'value' ? -1 : -2);
  const isMerged = role !== 'key' && isPair(owner) && isMergeKey(owner.key);
  if (isMerged && !isMap(node) && !(isSeq(node) && role === 'value')) {
    return ['<< can only merge maps', 'Point it at a map: <<: *name.'];
  }
  // Of Ansible's variables, only those that wproxy uses are judged.
  if (isGarbled(text) && dialect !== 'ansible') {
    return [`a value ${NOT_UTF8}`, 'Save the file as UTF-8.'];
  }
  if (dialect !== 'strict') return undefined;
  if (node.tag && node.tag !== 'tag:yaml.org,2002:str') {
    return ['a value that starts with ! is a YAML tag', QUOTE_IT];
  }
  // "C:\new\temp" is valid YAML, and holds a line break and a tab.
  if (/^"[a-z]:\\[^\\]/i.test(source.slice(startOf(node), startOf(node) + 5))) return BACKSLASH;
  const isPlain = isScalar(node) && node.type === 'PLAIN' && !node.tag;
  return isPlain && !TYPOGRAPHIC.test(text) && /^[“”„‘]|^[^“]*”$/.test(text)
    ? TYPOGRAPHIC_QUOTE
    : undefined;
}

function isMergeKey(key: unknown): boolean {
  return isScalar(key) && typeof key.value === 'symbol';
}

function startOf(node: unknown): number {
  return (isNode(node) ? node.range?.[0] : undefined) ?? 0;
}

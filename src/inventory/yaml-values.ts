import {
  type Alias,
  isAlias,
  isMap,
  isScalar,
  type ParsedNode,
  type Scalar,
  type YAMLMap,
  type YAMLSeq,
} from 'yaml';
import { MAX_FILE_BYTES } from '../support/files.js';
import type { Mistakes } from './mistakes.js';
import { findSpelling, isPlainWord } from './spelling.js';
import { BACKSLASH, QUOTE_IT, STAR, TOO_DEEP, TYPOGRAPHIC_QUOTE } from './yaml-syntax.js';

const MAX_DEPTH = 64;
/** Added to each value's length when measuring the file with its aliases expanded. */
const VALUE_WEIGHT = 20;
const MAX_EXPANDED_SIZE = 2 * MAX_FILE_BYTES;

interface Origin {
  readonly source: string;
  readonly at: (offset: number) => string;
  readonly isLenient: boolean;
  readonly mistakes: Mistakes;
}

/** Turns a YAML syntax tree into plain data, and remembers where each value stood. */
export class YamlValues {
  readonly warnings: string[] = [];
  private readonly offsets = new Map<unknown, Map<string, number>>();
  private readonly anchors = new Map<string, { value: unknown; size: number }>();
  private size = 0;

  constructor(private readonly origin: Origin) {}

  read(node: ParsedNode | null, depth = 0): unknown {
    if (node === null) return null;
    if (depth > MAX_DEPTH) return this.refuse(node, ...TOO_DEEP);
    if (isAlias(node)) return this.readAlias(node);
    if (node.tag && node.tag !== 'tag:yaml.org,2002:str' && !this.origin.isLenient) {
      return this.refuse(node, 'a value that starts with ! is a YAML tag', QUOTE_IT);
    }
    const sizeBefore = this.size;
    this.size += VALUE_WEIGHT;
    let value: unknown;
    if (isScalar(node)) value = this.readScalar(node);
    else value = isMap(node) ? this.readMap(node, depth + 1) : this.readList(node, depth + 1);
    if (node.anchor) this.anchors.set(node.anchor, { value, size: this.size - sizeBefore });
    return value;
  }

  /** The offset of the deepest part of `path` that exists. Keys match in any spelling. */
  offsetOf(data: unknown, path: readonly (string | number)[]): number | undefined {
    let [value, offset]: [unknown, number | undefined] = [data, undefined];
    for (const step of path) {
      // A single item can stand for a list of one.
      if (step === 0 && !Array.isArray(value)) continue;
      const children = this.offsets.get(value);
      if (!children) break;
      const typed = String(step);
      const key = children.has(typed) ? typed : findSpelling(typed, [...children.keys()]);
      if (key === undefined) break;
      offset = children.get(key);
      value = (value as Record<string, unknown>)[key];
    }
    return offset;
  }

  private readAlias(node: Alias.Parsed): unknown {
    const anchor = this.anchors.get(node.source);
    if (anchor) {
      this.size += anchor.size;
      if (this.size <= MAX_EXPANDED_SIZE) return anchor.value;
      this.refuse(node, 'aliases expand this file to over 10 MB', 'Use fewer aliases.');
      throw this.origin.mistakes.toError();
    }
    if (!node.source.startsWith('.')) return this.refuse(node, ...STAR);
    this.warn(node, 'an unquoted value starts with *, and is read as text. Put it in quotes.');
    return `*${node.source}`;
  }

  private readScalar(node: Scalar.Parsed): string | null {
    const text = node.source;
    this.size += text.length;
    if (node.type === 'QUOTE_DOUBLE' && !this.origin.isLenient) {
      // "C:\new\temp" is valid YAML, and holds a line break and a tab.
      const start = this.origin.source.slice(node.range[0], node.range[0] + 5);
      if (/^"[a-z]:\\[^\\]/i.test(start)) return this.refuse(node, ...BACKSLASH);
    }
    if (node.type !== 'PLAIN' || node.tag) return text;
    if (/^(~|null|Null|NULL|)$/.test(text)) return null;
    if (/^[“”„‘’‚«].*[“”‘’»]$/s.test(text)) {
      this.warn(node, 'the typographic quotes around a value are ignored. Use straight ones.');
      return text.slice(1, -1);
    }
    const isHalfQuoted = /^[“”„‘]|^[^“]*”$/.test(text);
    return isHalfQuoted && !this.origin.isLenient ? this.refuse(node, ...TYPOGRAPHIC_QUOTE) : text;
  }

  private readList(node: YAMLSeq.Parsed, depth: number): unknown[] {
    const list = node.items.map((item) => this.read(item, depth));
    this.offsets.set(list, new Map(node.items.map((item, i) => [String(i), item.range[0]])));
    return list;
  }

  private readMap(node: YAMLMap.Parsed, depth: number): Record<string, unknown> {
    const map: Record<string, unknown> = {};
    const offsets = new Map<string, number>();
    const merged: unknown[] = [];
    for (const pair of node.items) {
      const key = this.readKey(pair.key, offsets, depth);
      const value = this.read(pair.value, depth);
      if (key === '<<') {
        merged.push(...[value].flat());
      } else if (key !== null) {
        map[key] = value;
        offsets.set(key, pair.key.range[0]);
      }
    }
    for (const other of merged) {
      const inherited = Array.isArray(other) ? undefined : this.offsets.get(other);
      if (!inherited) this.refuse(node, '<< can only merge maps', 'Point it at a map: <<: *name.');
      for (const [key, offset] of inherited ?? []) {
        if (offsets.has(key)) continue;
        map[key] = (other as Record<string, unknown>)[key];
        offsets.set(key, offset);
      }
    }
    this.offsets.set(map, offsets);
    return map;
  }

  private readKey(node: ParsedNode, seen: Map<string, number>, depth: number): string | null {
    const typed = this.read(node, depth);
    const key = typeof typed === 'string' ? typed.trim() : '';
    if (key === '' || key === '__proto__') {
      if (this.origin.isLenient && isScalar(node)) return null;
      return this.refuse(node, 'a key must be a name', `If it starts with { or [: ${QUOTE_IT}`);
    }
    const first = seen.get(key);
    if (first === undefined || this.origin.isLenient) return key;
    const cause = `${isPlainWord(key) ? key : 'this key'} is already set at ${this.origin.at(first)}`;
    return this.refuse(node, cause, 'Keep one of the two.');
  }

  private refuse(node: ParsedNode, cause: string, remedy: string): null {
    this.origin.mistakes.add(this.origin.at(node.range[0]), cause, remedy);
    return null;
  }

  private warn(node: ParsedNode, repair: string): void {
    const warning = `${this.origin.at(node.range[0])}: ${repair}`;
    if (this.warnings.at(-1) !== warning) this.warnings.push(warning);
  }
}

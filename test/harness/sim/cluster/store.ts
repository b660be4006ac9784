import { isDeepStrictEqual } from 'node:util';
import type { Clock } from '../../../../src/support/clock.js';
import type { Json } from './resources.js';

const HISTORY = 1000;

/** `before` is absent for a creation and `after` for a deletion. */
export interface Change {
  readonly resource: string;
  readonly revision: number;
  readonly before?: Json;
  readonly after?: Json;
}

/** Plays etcd. Stored objects are never changed in place, so history can share them. */
export class Store {
  revision = 0;
  readonly listeners = new Set<(change: Change) => void>();
  readonly #objects = new Map<string, Map<string, Json>>();
  #history: Change[] = [];
  #compactedAt = 0;
  #serial = 0;

  constructor(readonly clock: Clock) {}

  get(resource: string, namespace: string | undefined, name: string): Json | undefined {
    return this.#table(resource).get(keyOf({ namespace, name }));
  }

  list(resource: string, namespace?: string): Json[] {
    const all = [...this.#table(resource).values()];
    return namespace ? all.filter(({ metadata }) => metadata.namespace === namespace) : all;
  }

  create(resource: string, object: Json): Json {
    const serial = String(++this.#serial);
    const { generateName, name = generateName + serial.padStart(5, '0') } = object.metadata;
    const uid = `7c0ffee0-0000-4000-8000-${serial.padStart(12, '0')}`;
    const stamps = { name, uid, generation: 1, creationTimestamp: this.timestamp() };
    return this.put(resource, { ...object, metadata: { ...object.metadata, ...stamps } });
  }

  /** A write that changes nothing keeps its resourceVersion and wakes no watch. */
  put(resource: string, object: Json): Json {
    const before = this.#table(resource).get(keyOf(object.metadata));
    if (isDeepStrictEqual(before, object)) return before;
    const resourceVersion = String(++this.revision);
    const after = { ...object, metadata: { ...object.metadata, resourceVersion } };
    this.#table(resource).set(keyOf(object.metadata), after);
    this.#announce({ resource, revision: this.revision, before, after });
    return after;
  }

  remove(resource: string, { metadata }: Json): void {
    const before = this.#table(resource).get(keyOf(metadata));
    if (!this.#table(resource).delete(keyOf(metadata))) return;
    this.#announce({ resource, revision: ++this.revision, before });
  }

  /** Null when history no longer reaches back that far. */
  since(revision: number): Change[] | null {
    if (revision < this.#compactedAt) return null;
    return this.#history.filter((change) => change.revision > revision);
  }

  compact(): void {
    this.#history = [];
    this.#compactedAt = ++this.revision;
  }

  /** Tells no listener. */
  clear(): void {
    this.#objects.clear();
    this.compact();
  }

  timestamp(): string {
    return this.clock.date().toISOString().replace(/\.\d+/, '');
  }

  #announce(change: Change): void {
    if (this.#history.push(change) > 2 * HISTORY) {
      this.#compactedAt = this.#history.splice(0, HISTORY)[HISTORY - 1].revision;
    }
    for (const listener of this.listeners) listener(change);
  }

  #table(resource: string): Map<string, Json> {
    if (!this.#objects.has(resource)) this.#objects.set(resource, new Map());
    return this.#objects.get(resource)!;
  }
}

export function keyOf({ namespace, name }: Json): string {
  return `${namespace ?? ''}/${name}`;
}

/** What the inference has learnt so far. Slots only grow, so repeated passes come to an end. */
import { getOrCreate } from '../../../../src/support/maps.js';
import type { Framework } from '../framework.js';
import { literalOf, type Node } from '../tree.js';
import { Scope } from './scope.js';
import { itemsOf, type Slot, type Value } from './values.js';

export class Flow {
  /** What each expression may yield. */
  readonly values = new Map<Node, Value[]>();
  /** By string literal: the types to one of which PowerShell has to convert it. */
  readonly conversions = new Map<Node, string[]>();
  /** Shared by all files, as it is once they dot-source each other. */
  readonly top = new Scope();
  readonly #scopes = new Map<Node, Scope>();
  readonly #made = new Map<Node, Value>();
  #isDeclaring = true;
  #hasGrown = false;

  constructor(
    readonly framework: Framework,
    readonly functions: readonly Node[],
  ) {}

  /** Repeats `pass` until it adds nothing. The first only learns which scope has which variable. */
  settle(pass: () => void): void {
    pass();
    this.#isDeclaring = false;
    do {
      this.#hasGrown = false;
      pass();
    } while (this.#hasGrown);
  }

  add(slot: Slot, values: Value[]): void {
    if (this.#isDeclaring) return;
    const { size } = slot;
    for (const value of values) slot.add(value);
    this.#hasGrown ||= slot.size > size;
  }

  /** The one value that `node` makes, in every pass. */
  madeBy<Made extends Value>(node: Node, make: () => Made): Made {
    return getOrCreate(this.#made, node, make) as Made;
  }

  listOf(node: Node, items: Value[]): Value[] {
    const list = this.madeBy(node, () => ({ is: 'list', items: new Set<Value>() }));
    this.add(list.items, items);
    return [list];
  }

  /** What a pipeline makes of these values. */
  unrolled(values: Value[]): Value[] {
    return [...new Set(values.flatMap((value) => itemsOf(this.framework, value) ?? [value]))];
  }

  scopeOf(body: Node): Scope {
    return getOrCreate(this.#scopes, body, () => new Scope());
  }

  noteConversion(source: Node | undefined, types: string[]): void {
    if (source && literalOf(source) !== undefined) this.conversions.set(source, types);
  }
}

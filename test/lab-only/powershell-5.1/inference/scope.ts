import type { Slot } from './values.js';

/** The variables of a function or a script block. */
export class Scope {
  readonly variables = new Map<string, Slot>();
  /** Where a variable comes from that is not set here: the enclosing block, or the callers. */
  readonly outer = new Set<Scope>();
  readonly output: Slot = new Set();

  declare(name: string): Slot {
    const slot = this.variables.get(name) ?? new Set();
    this.variables.set(name, slot);
    return slot;
  }

  lookUp(name: string): Slot[] {
    const slots: Slot[] = [];
    const scopes = new Set<Scope>([this]);
    for (const { variables, outer } of scopes) {
      const slot = variables.get(name);
      if (slot) slots.push(slot);
      else for (const scope of outer) scopes.add(scope);
    }
    return slots;
  }
}

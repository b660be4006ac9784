import { dirname } from 'node:path';
import { isGarbled, NOT_UTF8 } from '../../support/files.js';
import { getOrCreate } from '../../support/maps.js';
import type { Located } from '../types.js';
import { evaluate, UNKNOWN_TEMPLATE, type Evaluation, type Surroundings } from './expression.js';
import { isEncrypted } from './files.js';
import type { Host, Variables } from './groups.js';

const MAX_NAMES = 100;
const MAX_LENGTH = 65_536;

export type Setting = Evaluation & { readonly name: string; readonly where: string };

const inLowerCase = new WeakMap<Variables, Map<string, string>>();

/** What a template may refer to besides its own host's variables. */
export interface Outside extends Omit<Surroundings, 'variable'> {
  hostNamed(name: string): HostVariables | undefined;
}

/** One host's variables, with their templates filled in. */
export class HostVariables {
  readonly #layers: readonly Variables[];
  readonly #evaluated = new Map<string, Evaluation>();

  /** `layers` go from the lowest precedence to the highest. */
  constructor(
    { name, where }: Host,
    layers: readonly Variables[],
    private readonly outside: Outside,
  ) {
    const builtIn = Object.entries({
      inventory_hostname: name,
      inventory_hostname_short: name.split('.')[0],
      inventory_dir: dirname(where),
    });
    this.#layers = [...layers, new Map(builtIn.map(([key, value]) => [key, { value, where }]))];
  }

  /** The first of `names` that has a value. */
  find(...names: readonly string[]): Setting | undefined {
    for (const name of names) {
      const variable = this.#get(name);
      if (!variable || (variable.value ?? '') === '') continue;
      return { name, where: variable.where, ...this.#evaluate(name) };
    }
    return undefined;
  }

  /** A variable whose name differs from one of `names` only by case. */
  findMiscased(names: readonly string[]): Located<string> | undefined {
    for (const layer of this.#layers) {
      const typed =
        inLowerCase.get(layer) ?? new Map([...layer.keys()].map((it) => [it.toLowerCase(), it]));
      inLowerCase.set(layer, typed);
      const name = names.map((it) => typed.get(it) ?? it).find((it) => !names.includes(it)) ?? '';
      const variable = layer.get(name);
      if (variable) return { value: name, where: variable.where };
    }
    return undefined;
  }

  #get(name: string): Located<unknown> | undefined {
    return this.#layers.findLast((layer) => layer.has(name))?.get(name);
  }

  #evaluate(name: string): Evaluation {
    return getOrCreate(this.#evaluated, name, () => {
      const endless = { obstacle: 'is a template that refers to itself, or is too large' };
      if (this.#evaluated.set(name, endless).size > MAX_NAMES) return endless;
      const { value } = this.#get(name) ?? {};
      if (typeof value !== 'string') return { obstacle: 'is not text' };
      if (isEncrypted(value)) return { obstacle: 'is a vault value, which wproxy cannot decrypt' };
      if (isGarbled(value)) return { obstacle: NOT_UTF8 };
      const around = { ...this.outside, variable: this.#reference.bind(this) };
      let text = '';
      // Every second piece is an expression.
      for (const [index, piece] of value.split(/\{\{([^{}]*)\}\}/).entries()) {
        const part = index % 2 === 0 ? literal(piece) : evaluate(piece, around);
        if ('obstacle' in part) return { obstacle: part.obstacle };
        text += part.text;
        if (text.length > MAX_LENGTH) return endless;
      }
      return { text };
    });
  }

  #reference(name: string, host?: string): Evaluation {
    const owner = host === undefined ? this : this.outside.hostNamed(host);
    if (!owner) {
      return { obstacle: `is a template, and the variables of ${host ?? ''} are not known` };
    }
    if (owner.#get(name)) return owner.#evaluate(name);
    return { obstacle: `is a template, and the inventory does not set ${name}`, lack: 'undefined' };
  }
}

function literal(text: string): Evaluation {
  return /\{[{%#]/.test(text) ? UNKNOWN_TEMPLATE : { text };
}

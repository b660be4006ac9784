import { dirname } from 'node:path';
import { getOrCreate } from '../../support/maps.js';
import type { Located } from '../types.js';
import { isEncrypted } from './files.js';
import type { Host, Variables } from './groups.js';

const MAX_NAMES = 100;
const MAX_LENGTH = 65_536;

/** A variable's text with its templates filled in, or why it has none: "is a vault value". */
export type Evaluation = { readonly text: string } | { readonly obstacle: string };
export type Setting = Evaluation & { readonly name: string; readonly where: string };

const inLowerCase = new WeakMap<Variables, Map<string, string>>();

/** One host's variables. Of Ansible's templates, only a plain `{{ name }}` is filled in. */
export class HostVariables {
  readonly #layers: readonly Variables[];
  readonly #evaluated = new Map<string, Evaluation>();

  /** `layers` go from the lowest precedence to the highest. */
  constructor({ name, where }: Host, layers: readonly Variables[]) {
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
      let text = '';
      // Every second piece is a name.
      for (const [index, piece] of value.split(/\{\{\s*([a-z_]\w*)\s*\}\}/i).entries()) {
        const part = index % 2 === 0 ? literal(piece) : this.#reference(piece);
        if ('obstacle' in part) return part;
        text += part.text;
        if (text.length > MAX_LENGTH) return endless;
      }
      return { text };
    });
  }

  #reference(name: string): Evaluation {
    if (this.#get(name)) return this.#evaluate(name);
    return { obstacle: `is a template, and the inventory does not set ${name}` };
  }
}

function literal(text: string): Evaluation {
  const obstacle = 'is a template, and wproxy fills in only a plain {{ name }}';
  return /\{[{%#]/.test(text) ? { obstacle } : { text };
}

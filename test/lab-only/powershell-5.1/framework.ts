/** Looks up types and members as PowerShell 5.1 would: in any letter case, and through parents. */
import { getOrCreate } from '../../../src/support/maps.js';
import { ACCELERATORS, OWN_TYPES } from './built-ins.js';

export const BOOLEAN = 'System.Boolean';
export const OBJECT = 'System.Object';
export const STRING = 'System.String';

/** A type is named as in ``System.Lazy`1<System.Byte[]>``, where `!0` is its first type parameter. */
export interface ApiType {
  readonly name: string;
  /** Null for PowerShell's own types. */
  readonly assembly: string | null;
  readonly isEnum: boolean;
  readonly parents: readonly string[];
  readonly members: readonly Member[];
}

export interface Member {
  readonly name: string;
  readonly isStatic: boolean;
  readonly type: string;
  /** Only methods have these three. A constructor is the static method `new`. */
  readonly parameters?: readonly string[];
  readonly required?: number;
  readonly takesMore?: boolean;
}

export interface Access {
  readonly name: string;
  readonly isStatic: boolean;
  /** Undefined for a property or a field. */
  readonly argumentCount?: number;
}

export class Framework {
  readonly #types = new Map<string, ApiType>();
  readonly #namespaces = new Set<string>();
  readonly #lineages = new Map<string, string[]>();
  readonly #found = new Map<string, Member[]>();

  constructor(types: readonly ApiType[]) {
    for (const type of [...types, ...Object.keys(OWN_TYPES).map(ownType)]) {
      this.#types.set(type.name.toLowerCase(), type);
      this.#namespaces.add(type.name.replace(/\.?[^.]*$/, ''));
    }
  }

  /** The full name of a type as a script writes it, such as `Collections.Generic.List[int]`. */
  resolve(written: string): string | undefined {
    const [, name, inBrackets] = /^([^[]*)(?:\[(.*)\])?$/.exec(written.trim()) ?? [];
    if (written.endsWith('[]')) return this.resolve(written.slice(0, -2))?.concat('[]');
    if (!name) return inBrackets ? this.resolve(inBrackets) : undefined;
    if (!inBrackets) return this.#named(name);
    const parts = splitList(inBrackets).map((part) => this.resolve(part));
    const generic = this.#named(`${name.replace(/`\d+$/, '')}\`${parts.length}`);
    return generic && parts.every(Boolean) ? `${generic}<${parts.join(',')}>` : undefined;
  }

  definitionOf(type: string): ApiType | undefined {
    return this.#types.get(type.replace(/<.*|(\[\])+$/, '').toLowerCase());
  }

  isNamespace(name: string): boolean {
    return this.#namespaces.has(name) || this.#namespaces.has(`System.${name}`);
  }

  /** The type itself, then all that it derives from or implements. */
  lineageOf(type: string): readonly string[] {
    return getOrCreate(this.#lineages, type, () => {
      const parents = type.endsWith('[]') ? ['System.Array'] : this.definitionOf(type)?.parents;
      const above = (parents ?? []).flatMap((parent) => this.lineageOf(filledIn(parent, type)));
      return [...new Set([type, ...above, OBJECT])];
    });
  }

  /** The overloads that fit, nearest first. */
  find(type: string, access: Access): readonly Member[] {
    const key = [type, access.name, access.isStatic, access.argumentCount].join(' ');
    return getOrCreate(this.#found, key, () => this.#search(type, access));
  }

  #search(type: string, access: Access): Member[] {
    const isConstructor = access.isStatic && access.name.toLowerCase() === 'new';
    if (isConstructor && type.endsWith('[]')) {
      return [method('new', true, type, 1)].filter((member) => fits(member, access));
    }
    return (isConstructor ? [type] : this.lineageOf(type))
      .filter((owner) => !owner.endsWith('[]'))
      .flatMap((owner) =>
        (this.definitionOf(owner)?.members ?? [])
          .filter((member) => fits(member, access))
          .map((member) => ({ ...member, type: filledIn(member.type, owner) })),
      );
  }

  #named(name: string): string | undefined {
    const key = name.toLowerCase().replace(/^(system\.)?management\.automation\./, '');
    if (Object.hasOwn(ACCELERATORS, key)) return ACCELERATORS[key];
    return (this.#types.get(key) ?? this.#types.get(`system.${key}`))?.name;
  }
}

function fits(member: Member, { name, isStatic, argumentCount }: Access): boolean {
  if (member.isStatic !== isStatic || member.name.toLowerCase() !== name.toLowerCase())
    return false;
  const { parameters, required = 0, takesMore = false } = member;
  if (!parameters || argumentCount === undefined) return !parameters && argumentCount === undefined;
  return argumentCount >= required && (takesMore || argumentCount <= parameters.length);
}

/** Puts the type arguments of `owner` in the place of `!0`, `!1` and so on. */
function filledIn(type: string, owner: string): string {
  if (!type.includes('!')) return type;
  const typeArguments = splitList(/<(.*)>$/.exec(owner)?.[1] ?? '');
  return type.replace(/!(\d+)/g, (_, index: string) => typeArguments[Number(index)] || OBJECT);
}

/** Splits at the commas that are in no brackets. */
function splitList(list: string): string[] {
  const parts = [''];
  let depth = 0;
  for (const character of list) {
    if ('<['.includes(character)) depth++;
    if ('>]'.includes(character)) depth--;
    if (character === ',' && depth === 0) parts.push('');
    else parts[parts.length - 1] += character;
  }
  return parts;
}

function ownType(name: string): ApiType {
  const members = Object.entries(OWN_TYPES[name]).map(([written, type]) => {
    const [member, count] = written.replace('::', '').split('/');
    const isStatic = written.startsWith('::');
    return count ? method(member, isStatic, type, Number(count)) : { name: member, isStatic, type };
  });
  return { name, assembly: null, isEnum: false, parents: [], members };
}

function method(name: string, isStatic: boolean, type: string, count: number): Member {
  return { name, isStatic, type, parameters: Array<string>(count).fill(OBJECT), required: count };
}

// The few expressions of Ansible's templates that inventories use for a login.
import type { Environment } from '../reader.js';

/** Text, or why there is none: "is a vault value". `lack` says which `default` would stand in. */
export type Evaluation =
  { readonly text: string } | { readonly obstacle: string; readonly lack?: Lack };
type Lack = 'undefined' | 'empty';

export interface Surroundings {
  readonly env: Environment;
  /** A variable of the host at hand, or of the named one. */
  variable(name: string, host?: string): Evaluation;
  memberOf(group: string, index: number): string | undefined;
}

export const UNKNOWN_TEMPLATE = {
  obstacle: "is a template, and wproxy fills in only a name, hostvars, lookup('env') and default",
};

const MAX_LENGTH = 500;
/** `.name` or `[expression]`. */
const KEY = String.raw`(\.\w+|\[.+\])`;
const OR = /^(.+?)\sor\s(.+)$/;
const DEFAULT = /^(.+)\|\s*(?:default|d)\((.+?)(,\s*(?:boolean\s*=\s*)?true\s*)?\)$/i;
const INTEGER = /^(.+)\|\s*int$/;
const LOOKUP = /^lookup\(\s*(['"])(?:ansible\.builtin\.)?env\1\s*,(.+?)(?:,\s*default\s*=(.+))?\)$/;
const HOSTVARS = new RegExp(`^hostvars${KEY}${KEY}$`);
const MEMBER = new RegExp(String.raw`^groups${KEY}(?:[[.](\d+)\]?|\s*\|\s*first)$`);

/** Evaluates what stands between `{{` and `}}`. */
export function evaluate(typed: string, around: Surroundings): Evaluation {
  const expression = typed.trim();
  if (expression.length > MAX_LENGTH) return UNKNOWN_TEMPLATE;
  if (/^\d+$/.test(expression)) return { text: expression };
  if (/^('[^'\\]*'|"[^"\\]*")$/.test(expression)) return { text: expression.slice(1, -1) };
  if (/^[a-z_]\w*$/i.test(expression)) return around.variable(expression);

  const using = (inner: string, use: (text: string) => Evaluation): Evaluation => {
    const value = evaluate(inner, around);
    return 'text' in value ? use(value.text) : value;
  };
  const either = (first: string, second: string, ...lacks: Lack[]): Evaluation => {
    const value = evaluate(first, around);
    const lack = 'text' in value ? value.text === '' && 'empty' : value.lack;
    return lack && lacks.includes(lack) ? evaluate(second, around) : value;
  };
  const [, left, right] = OR.exec(expression) ?? [];
  if (left && right) return either(left, right, 'empty');
  const [, digits] = INTEGER.exec(expression) ?? [];
  if (digits) return using(digits, (text) => (/^\d+$/.test(text) ? { text } : UNKNOWN_TEMPLATE));
  const [, first, fallback, orIfEmpty] = DEFAULT.exec(expression) ?? [];
  if (first && fallback) {
    return either(first, fallback, 'undefined', orIfEmpty ? 'empty' : 'undefined');
  }
  const [, , variable, ifUnset] = LOOKUP.exec(expression) ?? [];
  if (variable) {
    return using(variable, (name) => {
      const value = fromEnvironment(name, around.env);
      return ifUnset && !('text' in value) ? evaluate(ifUnset, around) : value;
    });
  }
  const [, host, key] = HOSTVARS.exec(expression) ?? [];
  if (host && key) {
    return using(keyIn(host), (other) => using(keyIn(key), (name) => around.variable(name, other)));
  }
  const [, group, index = 0] = MEMBER.exec(expression) ?? [];
  if (!group) return UNKNOWN_TEMPLATE;
  return using(keyIn(group), (name) => {
    const text = around.memberOf(name, Number(index));
    return text
      ? { text }
      : { obstacle: `is a template, and the group ${name} lists no such host` };
  });
}

function keyIn(accessor: string): string {
  return accessor.startsWith('.') ? `'${accessor.slice(1)}'` : accessor.slice(1, -1);
}

/** Ansible takes an unset variable for empty text. Under cron, that would be a wrong login. */
function fromEnvironment(name: string, env: Environment): Evaluation {
  const text = Object.hasOwn(env, name) ? env[name] : undefined;
  if (text !== undefined) return { text };
  return { obstacle: `needs the environment variable ${name}, which is not set`, lack: 'empty' };
}

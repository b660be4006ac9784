import { refusal } from '../mistakes.js';
import type { AnsibleInventory, Group, Variables } from './groups.js';

const HEADER = /^\[([^:\]\s]+)(?::(\w+))?\]\s*(?:#.*)?$/;
const PYTHON_STRING = /^("([^"\\]|\\.)*"|'([^'\\]|\\.)*')/;
const MAX_LINE_LENGTH = 65_536;

/** Reads Ansible's INI format: hosts under `[group]`, `[group:vars]` and `[group:children]`. */
export function readIni(inventory: AnsibleInventory, text: string, path: string): void {
  const declared = new Set(inventory.groups.keys());
  let group = inventory.group('ungrouped', path);
  let kind = 'hosts';
  for (const [index, typed] of text.split('\n').entries()) {
    const line = typed.trim();
    if (line === '' || /^[#;]/.test(line)) continue;
    const where = `${path}:${index + 1}`;
    if (line.length > MAX_LINE_LENGTH) {
      throw refusal(where, 'this line is over 64 kB long', 'Check that this is the right file.');
    }
    const [, name, suffix = 'hosts'] = HEADER.exec(line) ?? [];
    if (name !== undefined && /^(hosts|vars|children)$/.test(suffix)) {
      [group, kind] = [inventory.group(name, where), suffix];
      if (kind !== 'vars') declared.add(name);
    } else if (line.startsWith('[') && line.endsWith(']')) {
      const remedy = 'Write [group], [group:vars] or [group:children], without spaces.';
      throw refusal(where, "this is not a section's header", remedy);
    } else if (kind === 'vars') readGroupVariable(group, line, where);
    else if (kind === 'children') inventory.group(childName(line, where), where).parents.add(group);
    else readHostLine(inventory, group, line, where);
  }
  for (const { name, where } of inventory.groups.values()) {
    if (declared.has(name)) continue;
    throw refusal(where, `there is no group ${name}`, `Correct the name, or add [${name}].`);
  }
}

function readHostLine(
  inventory: AnsibleInventory,
  group: Group,
  line: string,
  where: string,
): void {
  const [pattern = '', ...assignments] = splitWords(line, where);
  const variables: Variables = new Map();
  for (const assignment of assignments) {
    const [name, value] = splitAssignment(assignment, where);
    variables.set(name, { value: unquote(value), where });
  }
  inventory.addHosts(group, pattern, where, variables);
}

function readGroupVariable(group: Group, line: string, where: string): void {
  const [name, typed] = splitAssignment(line, where);
  const quoted = PYTHON_STRING.exec(typed)?.[0];
  const isAlone = quoted !== undefined && /^\s*([#;]|$)/.test(typed.slice(quoted.length));
  const value = isAlone
    ? quoted
    : /^["']/.test(typed)
      ? typed
      : typed.replace(/\s[#;].*/, '').trim();
  group.variables.set(name, { value: unquote(value), where });
}

function childName(line: string, where: string): string {
  const name = /^([^:\]\s=]+)\s*(?:#.*)?$/.exec(line)?.[1];
  if (name !== undefined) return name;
  throw refusal(where, "this is not a group's name", 'Write one group per line under :children.');
}

function splitAssignment(text: string, where: string): [name: string, value: string] {
  const equals = text.indexOf('=');
  if (equals > 0) return [text.slice(0, equals).trim(), text.slice(equals + 1).trim()];
  const remedy = 'Write name=value, with quotes around a value that holds spaces.';
  throw refusal(where, 'this line has text that is not name=value', remedy);
}

function unquote(value: string): string {
  const isQuoted = PYTHON_STRING.exec(value)?.[0] === value || /^[“‘].*[”’]$/.test(value);
  return isQuoted ? value.slice(1, -1).replace(/\\([\\"'])/g, '$1') : value;
}

/**
 * Splits as a POSIX shell does, except that `{{ name }}` stays one word and `CORP\admin` keeps its
 * backslash.
 */
function splitWords(line: string, where: string): string[] {
  const pieces = /(\s+)|'([^']*)'|"((?:[^"\\]|\\.)*)"|\\([\s\\'"#])|(\{\{[^{}]*\}\}|[^'"#])|(.)/gs;
  const words = [''];
  for (const [, space, single, double, escaped, plain, other] of line.matchAll(pieces)) {
    if (other === '#') break;
    if (other) throw refusal(where, 'a quote is left open', 'Close it.');
    const piece = single ?? double?.replace(/\\(["\\])/g, '$1') ?? escaped ?? plain ?? '';
    words.push(space ? '' : (words.pop() ?? '') + piece);
  }
  return words.filter((word) => word !== '');
}

/** Group Policy's scripts in the registry: `<tree>\<phase>\<policy number>\<script number>`. */
import type { KeyEdit, RegistryValue, ShutdownPolicy } from '../protocol.js';
import type { Phase, PolicyScript } from './ini.js';

const GROUP_POLICY = 'SOFTWARE\\Microsoft\\Windows\\CurrentVersion\\Group Policy';
export const TREES = [`${GROUP_POLICY}\\Scripts`, `${GROUP_POLICY}\\State\\Machine\\Scripts`];

type Values = readonly RegistryValue[];
type Keys = ShutdownPolicy['keys'];

/** One policy object, local or from a domain, with the values of each of its scripts. */
export interface Slot {
  readonly values: Values;
  readonly scripts: readonly Values[];
}

export function readSlots(keys: Keys, tree: string, phase: Phase): Slot[] {
  return numberedUnder(keys, `${tree}\\${phase}`).map(({ path, values }) => ({
    values,
    scripts: numberedUnder(keys, path).map((key) => key.values),
  }));
}

export function isLocal(slot: Slot): boolean {
  return valueOf(slot.values, 'GPO-ID')?.toLowerCase() === 'localgpo';
}

export function toScript(values: Values): PolicyScript & { readonly isPowerShell: boolean } {
  const path = valueOf(values, 'Script') ?? '';
  const flag = valueOf(values, 'IsPowershell');
  return {
    path,
    parameters: valueOf(values, 'Parameters') ?? '',
    isPowerShell: flag === undefined ? /\.ps1$/i.test(path) : flag !== '0',
  };
}

export function localSlot(systemRoot: string): Slot {
  const values = [
    text('GPO-ID', 'LocalGPO'),
    text('SOM-ID', 'Local'),
    text('FileSysPath', `${systemRoot}\\System32\\GroupPolicy\\Machine`),
    text('DisplayName', 'Local Group Policy'),
    text('GPOName', 'Local Group Policy'),
    { name: 'PSScriptOrder', kind: 'DWord', value: '1' },
  ];
  return { values, scripts: [] };
}

export function powerShellScript(path: string): Values {
  return [
    text('Script', path),
    text('Parameters', ''),
    { name: 'IsPowershell', kind: 'DWord', value: '1' },
    { name: 'ExecTime', kind: 'Binary', value: Array(16).fill(0).join('\n') },
  ];
}

/** The edits that store `slots`, numbered without gaps. Deletions come last, children first. */
export function slotEdits(keys: Keys, tree: string, slots: readonly Slot[]): KeyEdit[] {
  const root = `${tree}\\Shutdown`;
  const present = numberedUnder(keys, root).flatMap((key) => [
    key,
    ...numberedUnder(keys, key.path),
  ]);
  const before = new Map(present.map(({ path, values }) => [path, values]));
  const after = new Map<string, Values>();
  slots.forEach(({ values, scripts }, slot) => {
    after.set(`${root}\\${slot}`, values);
    scripts.forEach((script, index) => after.set(`${root}\\${slot}\\${index}`, script));
  });
  const removed = [...before.keys()].filter((path) => !after.has(path)).reverse();
  return [...after.keys(), ...removed]
    .map((path) => ({ path, before: before.get(path) ?? null, after: after.get(path) ?? null }))
    .filter((edit) => edit.before !== edit.after)
    .map((edit) => ({ ...edit, from: present.find(({ values }) => values === edit.after)?.path }));
}

function numberedUnder(keys: Keys, parent: string): Keys {
  const prefix = `${parent}\\`;
  const name = (path: string): string => path.slice(prefix.length);
  return keys
    .filter(({ path }) => path.toLowerCase().startsWith(prefix.toLowerCase()))
    .filter(({ path }) => /^\d+$/.test(name(path)))
    .map(({ path, values }) => ({ path: prefix + name(path), values }))
    .sort((a, b) => Number(name(a.path)) - Number(name(b.path)));
}

function valueOf(values: Values, name: string): string | undefined {
  return values.find((value) => value.name.toLowerCase() === name.toLowerCase())?.value;
}

function text(name: string, value: string): RegistryValue {
  return { name, kind: 'String', value };
}

import { readText } from '../support/files.js';
import { parseJson } from '../support/json.js';
import { respell } from './fields.js';
import { type Environment, InventoryReader } from './reader.js';
import { sections } from './schema.js';
import { readWebhook } from './settings.js';
import type { Inventory } from './types.js';
import { isMapping, parseYaml } from '../support/yaml/load.js';

/** Where to report on an inventory, and under what name. */
export type Contact = Pick<Inventory, 'name' | 'webhook'>;

/** What can still be read of an inventory that has a mistake. */
export async function salvageContact(path: string, env: Environment): Promise<Contact> {
  const text = await readText(path, 'the inventory').catch(() => '');
  const json = parseJson(text);
  const indent = /^ *(?=["'\w])/m.exec(text)?.[0] ?? '';
  const sectionOf = (key: string): unknown => {
    // Only its own lines are parsed: the rest may hold a syntax error, or be costly.
    const lines = `^${indent}["']?${key}["']? *:.*(\\n(${indent}[ \\t].*| *#.*| *$))*`;
    try {
      const data =
        json ?? parseYaml(new RegExp(lines, 'im').exec(text)?.[0] ?? '', path, 'strict').data;
      return isMapping(data) ? respell(data, [key])[key] : undefined;
    } catch {
      return undefined;
    }
  };
  const reader = new InventoryReader(path, parseYaml('', path, 'strict'), env);
  const name = reader.parse(sections.name, sectionOf('name'), ['name']);
  const webhook = await readWebhook(reader, sectionOf('notify'));
  return { ...(name !== undefined && { name }), ...(webhook && { webhook }) };
}

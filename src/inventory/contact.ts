import { readText } from '../support/files.js';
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
  const sectionOf = (key: string): unknown => {
    // Its own lines are enough, so a syntax error elsewhere does not hide it.
    const lines = new RegExp(`^${key} *:.*(\\n([ \\t#].*)?)*`, 'm').exec(text)?.[0];
    try {
      const { data } = parseYaml(lines ?? text, path, 'strict');
      return isMapping(data) ? data[key] : undefined;
    } catch {
      return undefined;
    }
  };
  const reader = new InventoryReader(path, parseYaml('', path, 'strict'), env);
  const name = reader.parse(sections.name, sectionOf('name'), ['name']);
  const webhook = await readWebhook(reader, sectionOf('notify'));
  return { ...(name !== undefined && { name }), ...(webhook && { webhook }) };
}

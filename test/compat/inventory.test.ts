import { dirname } from 'node:path';
import { expect } from 'chai';
import { PROXY_CA } from '../harness/support/certificates.js';
import { wproxyJson } from '../harness/support/cli.js';
import { expectExit } from '../harness/support/scenes.js';
import { generateJsonSchema } from '../../tools/json-schema.js';
import { useFolder } from '../unit/inventory/support.js';
import { recorded } from './recorded.js';

interface Schema {
  anyOf?: Schema[];
  items?: Schema;
  properties?: Record<string, Schema>;
  enum?: string[];
  default?: unknown;
}

/** Each key, each `key: choice` and each `key = default`. */
function* keysOf(schema: Schema, path: string): Generator<string> {
  for (const form of [...(schema.anyOf ?? []), ...(schema.items ? [schema.items] : [])]) {
    yield* keysOf(form, path);
  }
  for (const [name, value] of Object.entries(schema.properties ?? {})) {
    const key = path === '' ? name : `${path}.${name}`;
    yield key;
    yield* keysOf(value, key);
  }
  for (const choice of schema.enum ?? []) yield `${path}: ${choice}`;
  if ('default' in schema) yield `${path} = ${schema.default}`;
}

describe('the inventories of 2fdd91d', () => {
  const { write } = useFolder();

  it('have lost no key, choice or default', () => {
    const today = new Set(keysOf(generateJsonSchema() as Schema, ''));
    const released = recorded('2fdd91d/inventory-keys.txt').trim().split(/\r?\n/);
    // CHANGELOG.md explains each of these.
    const changed = ['rollout.lockDuration = 30s'];
    expect(released.filter((key) => !today.has(key))).to.deep.equal(changed);
  });

  it('mean what they meant', async () => {
    write('ca.pem', PROXY_CA.pem);
    write('licence.txt', 'k-1\n');
    write('hosts.ini', '[windows]\nwin-4 ansible_host=win-4.example ansible_user=ansible\n');
    const inventory = write('inventory.yaml', recorded('2fdd91d/inventory.yaml'));
    const env = { PROXY_URL: 'http://svc:pw@proxy.example:3129', NODE_PASSWORD: 'pw' };
    const config = await wproxyJson({ dir: dirname(inventory) }, ['config'], env);
    expectExit(config, 0);
    expect(config.json).to.containSubset(JSON.parse(recorded('2fdd91d/inventory-config.json')));
  });
});

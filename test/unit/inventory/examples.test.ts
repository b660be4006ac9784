import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { expect } from 'chai';
import { parse } from 'yaml';
import { fromJSONSchema } from 'zod';
import { SOURCE_NAMES } from '../../../src/proxy/sources/table.js';
import { generateJsonSchema, SCHEMA_FILE } from '../../../tools/json-schema.js';
import { HOSTS, PROXY, useFolder } from './support.js';

const root = new URL('../../../', import.meta.url);
const read = (name: string) => readFileSync(new URL(name, root), 'utf8').replaceAll('\r', '');
const schema = JSON.parse(readFileSync(SCHEMA_FILE, 'utf8'));

/** These mark a GitHub workflow, a Kubernetes object, a kustomization and Prometheus' rules. */
const FOREIGN_KEYS = ['jobs', 'apiVersion', 'resources', 'groups'];

/** Every other YAML block of a page is taken for an inventory, so that a mistyped key fails. */
function examplesIn(page: string) {
  const text = read(page);
  return [...text.matchAll(/^( *)```ya?ml\n(.*?)^\1```/gms)].flatMap((match) => {
    const block = (match[2] ?? '').replace(new RegExp(`^${match[1]}`, 'gm'), '');
    const keys = [...block.matchAll(/^([\w-]+):/gm)].map(([, key]) => key ?? '');
    if (keys.some((key) => FOREIGN_KEYS.includes(key))) return [];
    const missing = (keys.includes('proxy') ? '' : PROXY) + (keys.includes('hosts') ? '' : HOSTS);
    const line = text.slice(0, match.index).split('\n').length;
    return [{ name: `${page}:${line}`, text: block + missing }];
  });
}

describe('the JSON Schema', () => {
  it('is up to date (`npm run schema` rewrites it)', () => {
    expect(schema).to.eql(JSON.parse(JSON.stringify(generateJsonSchema())));
  });

  it('marks mistakes in an editor', () => {
    const editor = fromJSONSchema(schema);
    for (const text of [
      PROXY,
      HOSTS,
      ...['ssh: {port: 0}', 'ssh: {usr: a}', 'rollout: {settle: 30}'].map(
        (it) => PROXY + HOSTS + it,
      ),
    ]) {
      expect(editor.safeParse(parse(text)).success, text).to.equal(false);
    }
  });

  it('has no key that docs/inventory.md leaves out', () => {
    const page = read('docs/inventory.md');
    const keys = new Set<string>();
    JSON.stringify(schema, (key, value) => {
      if (key === 'properties') Object.keys(value).forEach((name) => keys.add(name));
      return value;
    });
    keys.delete('$schema');
    expect([...keys].filter((key) => !new RegExp(`[\`{ ]${key}[\`:,}]`).test(page))).to.eql([]);
  });
});

describe('the examples of inventories', () => {
  const { write, load } = useFolder();
  const pages = readdirSync(new URL('docs', root)).map((name) => `docs/${name}`);
  const examples = ['README.md', ...pages]
    .filter((page) => page.endsWith('.md') && existsSync(new URL(page, root)))
    .flatMap(examplesIn);

  it('are found in the docs', () => {
    expect(examples.map(({ name }) => name).join()).to.include('docs/inventory.md');
  });

  for (const { name, text } of [
    { name: 'inventory.example.yaml', text: read('inventory.example.yaml') },
    ...examples,
  ]) {
    it(`${name} loads without a warning, and fits the JSON Schema`, async () => {
      const value = 'http://proxy.example:3128';
      const names = [...text.matchAll(/Env: *['"]?(\w+)/g)].map(([, variable]) => variable);
      const env = Object.fromEntries(names.map((variable) => [variable, value]));
      // The files that an example names may lie anywhere, so each is swapped for one of ours.
      const secret = JSON.stringify(write('secret', value).replaceAll('\\', '/'));
      const supplied = text.replace(/(?<=fromFile: )[^\s,}]+/g, () => secret);

      expect((await load(supplied, env, [...SOURCE_NAMES])).warnings).to.eql([]);
      fromJSONSchema(schema).parse(parse(text));
    });
  }
});

import { expect } from 'chai';
import fc from 'fast-check';
import { parseDestination } from '../../../src/ssh/destination.js';
import { parsePort } from '../../../src/support/endpoint.js';
import { expandRanges } from '../../../src/inventory/ansible/ranges.js';
import { readLimit } from '../../../src/inventory/limit.js';
import * as values from '../../../src/inventory/values.js';
import { WproxyError } from '../../../src/support/errors.js';
import { formatDuration } from '../../../src/support/duration.js';
import { generateJsonSchema } from '../../../tools/json-schema.js';
import { isExpected, PROXY, useFolder } from './support.js';

const settings = { seed: 20_240, numRuns: 300 };
const textOf = (...pieces: string[]) =>
  fc.array(fc.constantFrom(...pieces), { maxLength: 30, size: 'max' }).map((it) => it.join(''));

async function succeedsOrExplains(work: Promise<unknown>) {
  await work.catch((error: unknown) => {
    if (!isExpected(error)) throw error;
    expect(error.message).to.match(/(inventory\.yaml|hosts):\d/);
    expect(error.hint).not.to.equal('');
  });
}

describe("the inventory's parsers, on any input", () => {
  const { write, load, resolve } = useFolder();
  const yamlLike = textOf(
    ...[
      '\n',
      '\n  ',
      '\t',
      '- ',
      ': ',
      ':',
      ',',
      '[',
      ']',
      '{',
      '}',
      '"',
      "'",
      '“',
      '\\',
      '#',
      '? ',
    ],
    ...[
      '&a ',
      '*a',
      '*.x',
      '!',
      '<<',
      '|',
      '---',
      '~',
      'all',
      'hosts',
      'vars',
      'children',
      'h',
      '1',
    ],
  );

  it('load or refuse any bytes', async () => {
    const content = fc.oneof(
      yamlLike,
      fc.uint8Array().map((bytes) => Buffer.from(bytes)),
    );
    await fc.assert(
      fc.asyncProperty(content, (text) => succeedsOrExplains(load(text))),
      { ...settings, numRuns: 600 },
    );
  });

  it('load or refuse any value under any key', async () => {
    const paths: string[][] = [];
    const collect = (schema: unknown, at: string[]) => {
      const { properties = {}, anyOf = [], items } = schema as Record<string, never>;
      for (const inner of [...anyOf, ...(items ? [items] : [])]) collect(inner, at);
      for (const [key, inner] of Object.entries(properties)) {
        paths.push([...at, key]);
        collect(inner, [...at, key]);
      }
    };
    collect(generateJsonSchema(), []);
    await fc.assert(
      fc.asyncProperty(fc.constantFrom(...paths), fc.jsonValue({ maxDepth: 2 }), (keys, value) => {
        const nested = keys.reduceRight<unknown>((inner, key) => ({ [key]: inner }), value);
        const inventory = { proxy: { source: 'none' }, hosts: 'h', ...(nested as object) };
        return succeedsOrExplains(load(JSON.stringify(inventory)));
      }),
      { ...settings, numRuns: 1000 },
    );
  });

  it('read or refuse any Ansible file', async () => {
    const iniLike = textOf(
      ...['\n', '\n', ' ', '[', ']', ':', '=', '"', "'", '\\', '#', '{{', '}}', 'a', 'b', '0', '9'],
      ...['\n[a]\n', '\n[a:children]\n', '\n[all:children]\n', '\n[a:vars]\n', 'all', '[1:3]'],
      ...[' ansible_host=', ' ansible_port=', ' ansible_user='],
    );
    await fc.assert(
      fc.asyncProperty(
        fc.oneof(
          iniLike,
          yamlLike.map((text) => `all:\n  ${text}`),
        ),
        (text) => {
          write('hosts', text);
          return succeedsOrExplains(resolve(`${PROXY}hosts: {ansible: hosts}`));
        },
      ),
      { ...settings, numRuns: 600 },
    );
  });

  it('give single values in range, or nothing', () => {
    const numbers = ['0', '1', '24', '9', ':00', ':59', ':60'];
    const text = textOf(...numbers, '.', ':', ' ', '-', ',', '%', 's', 'd', 'mon', 'sun');
    const typed = fc.sample(
      text.chain((it) => fc.nat(8).map((end) => it.slice(0, end))),
      { ...settings, numRuns: 3000 },
    );
    for (const [parse, least, most] of [
      [values.parseDuration, 0, 2 ** 31 - 1],
      [parsePort, 1, 65_535],
      [values.parseTimeOfDay, 0, 1439],
      [values.parseDays, 0, 6],
    ] as const) {
      const accepted = typed.filter((it) => parse(it) !== undefined);
      expect(accepted.length, `inputs that ${parse.name} accepts`).to.be.within(1, 1000);
      for (const it of accepted) {
        for (const value of [parse(it)].flat()) expect(value, it).to.be.within(least, most);
      }
    }
  });

  it('read every port, time of day and range of days as what it says', () => {
    for (const port of [1, 22, 2222, 65_535]) expect(parsePort(`${port}`)).to.equal(port);
    for (let minutes = 0; minutes < 1440; minutes++) {
      const typed = new Date(minutes * 60_000).toISOString().slice(11, 16);
      expect(values.parseTimeOfDay(typed), typed).to.equal(minutes);
    }
    const week = ['sun', 'mon', 'tue', 'wed', 'thu', 'fri', 'sat'];
    for (const [first, name] of week.entries()) {
      expect(values.parseDays(name)).to.deep.equal([first]);
      for (let length = 2; length <= 7; length++) {
        const days = Array.from({ length }, (_, offset) => (first + offset) % 7);
        expect(values.parseDays(`${name}-${week[days[length - 1]]}`)).to.have.members(days);
      }
    }
  });

  it('read back a duration that wproxy prints', () => {
    fc.assert(
      fc.property(fc.nat(3599), (seconds) => {
        expect(values.parseDuration(formatDuration(seconds * 1000))).to.equal(seconds * 1000);
      }),
      settings,
    );
  });

  it('split a destination into the parts it was made of', () => {
    const parts = fc.record({
      user: textOf('a', '@', '\\', '.', ' ').filter((user) => user !== ''),
      address: fc.oneof(fc.ipV4(), fc.ipV6(), fc.stringMatching(/^[a-z][a-z\d.-]{0,20}$/)),
      port: fc.integer({ min: 1, max: 65_535 }),
    });
    fc.assert(
      fc.property(parts, ({ user, address, port }) => {
        const host = address.includes(':') ? `[${address}]` : address;
        expect(parseDestination(`${user}@${host}:${port}`)).to.eql({ user, address, port });
      }),
      settings,
    );
  });

  it('expand a range to each of its numbers', () => {
    fc.assert(
      fc.property(fc.nat(50), fc.nat(50), (first, more) => {
        const expected = Array.from({ length: more + 1 }, (_, i) => `w${first + i}`);
        expect(expandRanges(`w[${first}:${first + more}]`, '')).to.eql(expected);
      }),
      settings,
    );
  });

  it('match a glob as a regular expression would', () => {
    const globs = fc.stringMatching(/^[ab*?]{1,6}$/);
    fc.assert(
      fc.property(globs, fc.stringMatching(/^[ab]{1,6}$/), (glob, name) => {
        const select = () =>
          readLimit([{ name, ssh: { address: name, connectTimeoutMs: 1 } }], glob).hosts;
        const expression = new RegExp(`^${glob.replaceAll('?', '.').replaceAll('*', '.*')}$`);
        if (expression.test(name)) expect(select()).to.have.length(1);
        else expect(select).to.throw(WproxyError);
      }),
      settings,
    );
  });
});

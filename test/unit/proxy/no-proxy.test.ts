import { expect } from 'chai';
import fc from 'fast-check';
import { goEntries, readNoProxy, sameNoProxy } from '../../../src/proxy/no-proxy.js';
import { WproxyError } from '../../../src/support/errors.js';
import { failureOf } from '../../harness/support/failures.js';
import { at, outcome, SEEDED, withWarnings } from './support.js';

const read = (...items: string[]) =>
  withWarnings((warn) =>
    readNoProxy(
      items.map((item, index) => at(item, index + 3)),
      warn,
    ),
  );

describe('wanted NO_PROXY', () => {
  const rows: [typed: string, stored: string | null, warning?: string][] = [
    ['localhost;.larch.test', 'localhost,.larch.test', 'commas'],
    ['a.test b.test', 'a.test,b.test', 'commas'],
    ['a.test\r\nb.test\n', 'a.test,b.test', 'commas'],
    [' .svc, 127.0.0.1 ,,127.0.0.1,.larch.test,\n', '.svc,127.0.0.1,.larch.test'],
    ['.LARCH.test,.larch.test', '.LARCH.test'],
    ['*.larch.test', '.larch.test', '".larch.test"'],
    ['10.44.*', '10.44.0.0/16', '"10.44.0.0/16"'],
    ['10.*.*.*', '10.0.0.0/8', '"10.0.0.0/8"'],
    ['10.44.1.*', '10.44.1.0/24', '"10.44.1.0/24"'],
    ['[fd00::8]', 'fd00::8', '"fd00::8"'],
    ['https://api.larch.test:6443/', 'api.larch.test:6443', '"api.larch.test:6443"'],
    ['a.test:', 'a.test', '"a.test"'],
    ['<local>,.svc', '.svc', 'no equivalent'],
    ['<local>', null, 'no equivalent'],
    ['*', '*', 'turns the proxy off'],
    ['10.44.', '10.44.', 'matches nothing'],
    [
      '::1,fd00::/8,[fd00::8]:443,a.test:80,metadata.google.internal.',
      '::1,fd00::/8,[fd00::8]:443,a.test:80,metadata.google.internal.',
    ],
    ['', null],
  ];
  for (const [typed, stored, warning] of rows) {
    it(`stores ${JSON.stringify(typed)} as ${stored}`, () => {
      const { value, warnings } = read(typed);
      expect(value).to.equal(stored);
      expect(warnings).to.have.length(warning ? 1 : 0);
      if (warning) expect(warnings[0]).to.include(warning).and.include('inventory.yaml:3');
    });
  }

  for (const [typed, words] of [
    ['10.44.0.0/33', 'CIDR'],
    ['fd00::/129', 'CIDR'],
    ['10.0.0.0/255.0.0.0', 'CIDR'],
    ['300.*', 'CIDR'],
    ['*larch.test', 'wildcard'],
    ['10.*.0.1', 'wildcard'],
    ['"a.test,b.test"', 'quotation mark'],
    ['a.test:99999', 'not a name'],
    ['$NO_PROXY', 'not a name'],
    ['http://svc:Heron,7@proxy.larch.test', '@'],
  ]) {
    it(`refuses ${typed} with its line`, async () => {
      const { message } = await failureOf(() => read('.svc', typed));
      expect(message).to.include('inventory.yaml:4').and.include(words).and.not.include('Heron');
    });
  }

  it('refuses more than a Windows variable holds', async () => {
    const hosts = Array.from({ length: 3000 }, (_, index) => `host-${index}.test`);
    expect((await failureOf(() => read(hosts.join()))).message).to.include('32766');
  });

  it('stores only what reads back unchanged, and never crashes', () => {
    const piece = fc.oneof(
      {
        weight: 12,
        arbitrary: fc.constantFrom(
          'a',
          '.B',
          '10.',
          '*',
          '*.',
          ',',
          ',',
          ';',
          ' ',
          '::1',
          '/8',
          ':80',
        ),
      },
      { weight: 1, arbitrary: fc.string({ unit: 'binary', maxLength: 2 }) },
    );
    fc.assert(
      fc.property(fc.array(piece, { maxLength: 6 }), (pieces) => {
        const result = outcome(() => read(pieces.join('')));
        if (result instanceof WproxyError || result.value === null) return;
        expect(read(result.value).value).to.equal(result.value);
        expect(goEntries(result.value).join()).to.equal(result.value.toLowerCase());
      }),
      SEEDED,
    );
  });
});

describe("a node's NO_PROXY", () => {
  it('is read as Go reads it', () => {
    expect(goEntries(' .SVC,,a;b c,.svc ,')).to.deep.equal(['.svc', 'a;b c']);
  });

  for (const [held, wanted, same] of [
    ['.svc,.larch.test', '.LARCH.test,.svc', true],
    ['.svc, .svc,', '.svc', true],
    ['.svc;.larch.test', '.svc,.larch.test', false],
    ['larch.test', '.larch.test', false],
    ['.svc', '.svc,.larch.test', false],
  ] as const) {
    it(`${held} is ${same ? 'in sync with' : 'drift from'} ${wanted}`, () => {
      expect([sameNoProxy(held, wanted), sameNoProxy(wanted, held)]).to.deep.equal([same, same]);
    });
  }
});

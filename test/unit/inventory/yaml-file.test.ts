import { expect } from 'chai';
import { readYamlFile } from '../../../src/support/yaml/load.js';
import { useFolder } from './support.js';

describe('reading a YAML file', () => {
  const { path, write, refusal } = useFolder();
  const read = (content: string | Buffer) => readYamlFile(write('f.yaml', content), 'the file');

  const clean = 'name: é\nlist:\n  - 1.10\n  - true\n';
  const utf16 = Buffer.from(`\uFEFF${clean}`, 'utf16le');
  const savedAs = {
    CRLF: clean.replaceAll('\n', '\r\n'),
    'UTF-8 with a BOM': `\uFEFF${clean}`,
    'UTF-16LE': utf16,
    'UTF-16BE': Buffer.from(utf16).swap16(),
    'a comment in Windows-1252': Buffer.concat([
      Buffer.from('# é\n', 'latin1'),
      Buffer.from(clean),
    ]),
    'a document between markers': `---\n${clean}---\n`,
    'JSON indented with tabs': '{\n\t"name": "é",\n\t"list": [1.10, true]\n}',
  };
  for (const [form, content] of Object.entries(savedAs)) {
    it(`reads ${form}`, async () => {
      expect(await read(content)).to.deep.include({
        data: { name: 'é', list: ['1.10', 'true'] },
        warnings: [],
      });
    });
  }

  it('finds the line of a value, or of what is around it', async () => {
    const file = await read('# note\na:\n  B_C:\n    - x\n    - y\n');
    const lines = [[], ['a'], ['a', 'bC'], ['a', 'B_C', 1], ['a', 'z', 4]].map(file.where);
    expect(lines).to.eql([2, 2, 3, 5, 2].map((line) => `${path('f.yaml')}:${line}`));
  });

  it('follows aliases and merges', async () => {
    const { data } = await read('a: &a {x: 1, y: 2}\nb: {y: 3, <<: *a}');
    expect(data).to.have.deep.property('b', { x: '1', y: '3' });
  });

  it('reads an unquoted IPv6 address with a port', async () => {
    const { data } = await read('- [fd00::1]:22 # one\n- address: [fd00::2]:22\n');
    expect(data).to.eql(['[fd00::1]:22', { address: '[fd00::2]:22' }]);
  });

  for (const [text, value, warning] of [
    ['a: *.corp.example', '*.corp.example', 'starts with *'],
    ['a: “text”', 'text', 'typographic quotes'],
    ['a: ‘text’', 'text', 'typographic quotes'],
  ] as const) {
    it(`repairs ${text}, with a warning`, async () => {
      const { data, warnings } = await read(text);
      expect(data).to.eql({ a: value });
      expect(warnings.join()).to.include('f.yaml:1').and.include(warning);
    });
  }

  for (const [text, expected] of [
    ['a:\n\tb: 1', '2: a tab indents'],
    ['a:\n\u00a0\u00a0b: 1', '2: this line has a no-break space'],
    ['a: *.x.example,*.y.example', '1: a value that starts with *'],
    ['a:\n  - *', '2: a value that starts with *'],
    ['a: [“x,y”]', '1: a value has a typographic quote'],
    ['a: "C:\\k\\x"', '1: a backslash inside double quotes'],
    ['a: "C:\\new\\temp"', '1: a backslash inside double quotes'],
    ['a:\u00a0b', '1: this line has a no-break space'],
    ['```yaml\na: 1\n```', '1: this is the fence'],
    ['// note\n{"a": 1}', '1: // does not start a comment'],
    ['a: !important', '1: a value that starts with !'],
    ['a: 1\nb: 2\na: 3', '3: a is already set at f.yaml:1'],
    ['a: 1\n---\nb: 2', '3: a second YAML document'],
    ['a: {{ b }}', '1: a key must be a name'],
    ['a: &a [*a, *a]', '1: lists and maps are nested too deeply'],
    ['a: &a {b: *a}', '1: lists and maps are nested too deeply'],
    ['<<: [{a: 1}, [b]]', '1: << can only merge maps'],
    ['<<: text', '1: << can only merge maps'],
    ['['.repeat(170) + ']'.repeat(170), '1: lists and maps are nested too deeply'],
  ] as const) {
    it(`refuses ${JSON.stringify(text.slice(0, 40))}`, async () => {
      expect(await refusal(read(text))).to.include(`f.yaml:${expected}`);
    });
  }

  for (const text of ['a: 1\nb: Kraków', 'a: 1\nb: "é"', 'a: 1\né: 2', 'a: 1\nb: [x, é]']) {
    it(`refuses ${JSON.stringify(text)} in another code page, with its line`, async () => {
      const said = await refusal(read(Buffer.from(text, 'latin1')));
      expect(said).to.include('f.yaml:2: a value has a character that is not UTF-8');
    });
  }

  it('takes the latest of two anchors with one name', async () => {
    expect((await read('[&a [&x 1], &x 2, *a, *x]')).data).to.eql([['1'], '2', ['1'], '2']);
  });

  it('refuses what is too large to parse', async () => {
    expect(await refusal(read('#'.repeat(6_000_000)))).to.include('over 5 MB');
    expect(await refusal(read('- a\n'.repeat(1_000_000)))).to.include('200,000 YAML tokens');
    expect(await refusal(read(`"${'\\q'.repeat(2_000_000)}"`))).to.include('200,000 YAML tokens');
  });

  it('stops at the alias that takes the file past the limit', async () => {
    const text = `a: &a ${'x'.repeat(1_000_000)}\nb:\n${'- *a\n'.repeat(20)}c: !tag`;
    expect(await refusal(read(text))).to.include('f.yaml:13: aliases expand');
  });

  it('refuses an alias bomb', async () => {
    const levels = Array.from({ length: 30 }, (_, i) => `- &a${i + 1} [*a${i}, *a${i}, *a${i}]`);
    for (const seed of ['- &a0 x', '- &a0 []']) {
      expect(await refusal(read([seed, ...levels].join('\n')))).to.include('aliases expand');
    }
  });
});

import { expect } from 'chai';
import fc from 'fast-check';
import { readCheckUrl, readProxyUrl } from '../../../src/proxy/proxy-url.js';
import { WproxyError } from '../../../src/support/errors.js';
import { failureOf } from '../../harness/support/failures.js';
import { at, outcome, SEEDED, withWarnings } from './support.js';

const read = (typed: string) =>
  withWarnings((warn) => readProxyUrl('HTTPS_PROXY', at(typed), warn));

describe('proxy URLs', () => {
  for (const url of [
    'http://proxy.larch.test:80',
    'http://[fd00::8]:3128',
    "http://svc:a%23b$c'd&e@proxy.larch.test:3128",
    'http://CORP%5Csvc:Pw@proxy.larch.test:3128/',
    'HTTPS://Proxy.larch.test',
    'http://http:pw@proxy.larch.test',
    'http://http:3128/',
  ]) {
    it(`keeps ${url} as typed, trimmed`, () => {
      expect(read(` ${url}\n`)).to.deep.equal({ value: url, warnings: [] });
    });
  }

  for (const typed of [
    'proxy.larch.test:3128',
    '10.44.0.8:3128',
    'svc:pw@proxy:3128',
    'http-proxy:80',
    'http:3128',
  ]) {
    it(`puts http:// in front of ${typed}`, () => {
      const { value, warnings } = read(typed);
      expect(value).to.equal(`http://${typed}`);
      expect(warnings).to.deep.equal([
        'inventory.yaml:3: HTTPS_PROXY has no scheme, so http:// is put in front.',
      ]);
    });
  }

  it('keeps an @ in the password, as Go does, with a warning', () => {
    const { value, warnings } = read('http://svc:a@b@proxy.larch.test');
    expect(value).to.equal('http://svc:a@b@proxy.larch.test');
    expect(warnings.join()).to.include('%40');
  });

  it('refuses more than a Windows variable holds, the added scheme included', async () => {
    const ofLength = (length: number) => `${'svc:'.padEnd(length - 6, 'x')}@proxy`;
    expect(read(ofLength(32_759)).value).to.have.length(32_766);
    const { message } = await failureOf(() => read(ofLength(32_760)));
    expect(message).to.include('inventory.yaml:3').and.include('32766').and.not.include('xxx');
  });

  it('reads a blank value as unset', () => {
    expect(read('  ').value).to.equal(null);
  });

  for (const [typed, words] of [
    ['http://svc:123#Heron@proxy.larch.test:3128', 'Percent-encode'],
    ['http://CORP\\svc:Heron@proxy.larch.test:3128', 'Percent-encode'],
    ['http://svc:Heron/7@proxy.larch.test', 'Percent-encode'],
    ['http://svc:Heron%@proxy.larch.test', 'Percent-encode'],
    ['http://svc:Heroné@proxy.larch.test', 'Percent-encode'],
    ['http://proxy.larch.test:0', '1 to 65535'],
    ['http://proxy.larch.test:70000', '1 to 65535'],
    ['http://svc:Heron', '1 to 65535'],
    ['http://', 'no host'],
    ['http://svc:Heron@:3128', 'no host'],
    ['http://10.44.0.256:3128', 'not a name or an address'],
    ['http://${PROXY_HOST}:3128', 'not a name or an address'],
    ['http://fd00::8:3128', 'brackets'],
    ['http://wpad.larch.test/wpad.dat', 'PAC file'],
    ['http://proxy.larch.test:8080/proxy.pac?site=1', 'PAC file'],
    ['http://proxy.larch.test:8080/config', 'has a path'],
    ['socks5://proxy.larch.test:1080', 'http:// or https://'],
    ['http:/proxy.larch.test', 'http:// or https://'],
    ['https://http://proxy.larch.test:3128', 'two schemes'],
    ['http://HTTP://svc:Heron@proxy.larch.test', 'two schemes'],
    ['http://https//proxy.larch.test:3128', 'two schemes'],
    ['http://http:proxy.larch.test:3128', 'two schemes'],
    ['http:proxy.larch.test:3128', 'the scheme'],
    ['http:svc:Heron@proxy.larch.test:3128', 'the scheme'],
    ['https;//proxy.larch.test:3128', 'the scheme'],
    ['http: //proxy.larch.test:3128', 'the scheme'],
    ['http:://proxy.larch.test:3128', 'the scheme'],
    ['htp:/proxy.larch.test:3128', 'the scheme'],
    ['://proxy.larch.test:3128', 'the scheme'],
    ['http=proxy:80;https=proxy:443', 'WinHTTP'],
    ['"http://proxy.larch.test"', 'quotation marks'],
  ]) {
    it(`refuses ${typed}`, async () => {
      const { code, message, hint } = await failureOf(() => read(typed));
      expect(code).to.equal('proxy-url-invalid');
      expect(message).to.match(/^inventory\.yaml:3: HTTPS_PROXY /);
      expect(`${message} ${hint}`).to.include(words).and.not.include('Heron');
    });
  }

  it('never crashes, changes a value or shows a password', () => {
    const piece = fc.oneof(
      fc.constantFrom(...':/@#[]%\\ .'),
      fc.string({ unit: 'binary', maxLength: 3 }),
    );
    const noise = fc.array(piece, { maxLength: 4 }).map((pieces) => pieces.join(''));
    fc.assert(
      fc.property(noise, noise, noise, (a, b, c) => {
        const typed = `http://svc:${a}Heron${b}@proxy.larch.test${c}`;
        const result = outcome(() => read(typed));
        const said =
          result instanceof WproxyError ? [result.message, result.hint] : result.warnings;
        expect(said.join()).not.to.include('Heron');
        if (!(result instanceof WproxyError)) expect(result.value).to.equal(typed.trim());
      }),
      SEEDED,
    );
  });
});

describe('URLs to check', () => {
  it('keeps one as typed', () => {
    expect(readCheckUrl(at(' https://registry.example/v2/ '))).to.equal(
      'https://registry.example/v2/',
    );
  });

  for (const typed of [
    'registry.example',
    'ftp://registry.example',
    'https://u:Heron@registry.example',
  ]) {
    it(`refuses ${typed}`, async () => {
      const { message } = await failureOf(() => readCheckUrl(at(typed)));
      expect(message).to.include('inventory.yaml:3').and.not.include('Heron');
    });
  }
});

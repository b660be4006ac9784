import { generateKeyPairSync } from 'node:crypto';
import { rootCertificates } from 'node:tls';
import { expect } from 'chai';
import fc from 'fast-check';
import { describeCertificate, readBundle, warnOfExpiry } from '../../../src/proxy/certificates.js';
import { WproxyError } from '../../../src/support/errors.js';
import { EXPIRED_CA, PROXY_CA, SECOND_CA } from '../../support/certificates.js';
import { failureOf } from '../../support/failures.js';
import { outcome, SEEDED, withWarnings } from './support.js';

const BOTH = PROXY_CA.pem + SECOND_CA.pem;
const utf16 = (text: string) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le');
const der = (ca: { der: string }) => Buffer.from(ca.der, 'base64');
const read = (content: string | Buffer) =>
  readBundle(Buffer.from(content), 'ca.pem').map(({ thumbprint }) => thumbprint);

describe('CA bundles', () => {
  it('describes a certificate as OpenSSL does', () => {
    const { der, thumbprint, subject, expires } = PROXY_CA;
    expect(describeCertificate(der)).to.deep.equal({ der, thumbprint, subject, expires });
  });

  for (const [form, content] of Object.entries({
    'several certificates': BOTH,
    'CRLF and a BOM': `\ufeff${BOTH.replaceAll('\n', '\r\n')}`,
    comments: `# Proxy CA – März\n${PROXY_CA.pem}\nsubject=CN = Second\n${SECOND_CA.pem}The end`,
    'a certificate commented out': BOTH + EXPIRED_CA.pem.replace(/^/gm, '# '),
    duplicates: BOTH + PROXY_CA.pem,
    indentation: BOTH.replace(/^/gm, '    '),
    'files joined without a newline': PROXY_CA.pem.trim() + SECOND_CA.pem,
    'a single line': BOTH.replaceAll('\n', ' '),
    'UTF-16': utf16(BOTH),
    'big-endian UTF-16': utf16(BOTH).swap16(),
    'UTF-16 appended to ASCII': Buffer.concat([Buffer.from(PROXY_CA.pem), utf16(SECOND_CA.pem)]),
    DER: Buffer.concat([der(PROXY_CA), der(SECOND_CA)]),
    'base64 of PEM': Buffer.from(BOTH).toString('base64').replace(/.{76}/g, '$&\n'),
    'base64 of DER': Buffer.concat([der(PROXY_CA), der(SECOND_CA)]).toString('base64'),
  })) {
    it(`reads ${form}`, () => {
      expect(read(content)).to.deep.equal([PROXY_CA.thumbprint, SECOND_CA.thumbprint]);
    });
  }

  it('reads every public root that Node ships', () => {
    expect(read(rootCertificates.join('\n'))).to.have.length(new Set(rootCertificates).size);
  });

  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const keyPem = privateKey.export({ type: 'sec1', format: 'pem' }).toString();
  for (const [form, content] of Object.entries({
    'beside a certificate': PROXY_CA.pem + keyPem,
    'in base64': Buffer.from(keyPem).toString('base64'),
    'in DER': privateKey.export({ type: 'pkcs8', format: 'der' }),
  })) {
    it(`refuses a private key ${form}`, async () => {
      const { code, message } = await failureOf(() => read(content));
      expect([code, message]).to.deep.equal(['ca-private-key', 'ca.pem holds a private key']);
    });
  }

  for (const [form, content, words] of [
    ['an empty file', '', 'holds no certificate'],
    ['a web page', '<html>Sign in</html>', 'holds no certificate'],
    ['a bundle cut short', BOTH.slice(0, -100), 'certificate 2 lacks'],
    ['a lost BEGIN line', BOTH.replace(/.*\n/, ''), 'certificate 1 lacks'],
    [
      'a lost line',
      PROXY_CA.pem + SECOND_CA.pem.replace(/\n.{64}/, ''),
      'certificate 2 is damaged',
    ],
    [
      "a word processor's dashes",
      PROXY_CA.pem + SECOND_CA.pem.replaceAll('-----', '—–'),
      'certificate 2 is damaged',
    ],
    ['DER cut short', der(PROXY_CA).subarray(0, 500), 'is damaged'],
    ['a broken signature', der(PROXY_CA).fill(0, der(PROXY_CA).length - 4), 'is damaged'],
    [
      'a signing request',
      PROXY_CA.pem.replaceAll('CERTIFICATE', 'CERTIFICATE REQUEST'),
      'CERTIFICATE REQUEST',
    ],
  ] as const) {
    it(`refuses ${form}`, async () => {
      const { code, message } = await failureOf(() => read(content));
      expect(code).to.equal('ca-invalid');
      expect(message).to.include('ca.pem').and.include(words);
    });
  }

  it('never loses a certificate silently when one character changes', () => {
    const character = fc.constantFrom(...'Aa0+/=- \n*é');
    fc.assert(
      fc.property(fc.nat(BOTH.length - 1), character, (index, typed) => {
        const result = outcome(() => read(BOTH.slice(0, index) + typed + BOTH.slice(index + 1)));
        if (!(result instanceof WproxyError)) expect(result).to.have.length(2);
      }),
      SEEDED,
    );
  });

  it('refuses arbitrary bytes without a crash', () => {
    fc.assert(
      fc.property(fc.constantFrom([], [0x30, 0x82]), fc.uint8Array(), (start, bytes) => {
        expect(outcome(() => read(Buffer.from([...start, ...bytes])))).to.be.instanceOf(
          WproxyError,
        );
      }),
      SEEDED,
    );
  });

  it('warns from 30 days before expiry', () => {
    const on = (day: string) =>
      withWarnings((warn) => warnOfExpiry([EXPIRED_CA, PROXY_CA], new Date(day), warn)).warnings;
    const about = `The trusted CA ${EXPIRED_CA.subject} (${EXPIRED_CA.thumbprint})`;
    expect(on('2019-12-01')).to.deep.equal([]);
    expect(on('2019-12-03')).to.deep.equal([`${about} expires on 2020-01-01.`]);
    expect(on('2020-01-02')).to.deep.equal([`${about} expired on 2020-01-01.`]);
  });
});

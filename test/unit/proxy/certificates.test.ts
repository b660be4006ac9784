import { generateKeyPairSync } from 'node:crypto';
import { rootCertificates } from 'node:tls';
import { expect } from 'chai';
import fc from 'fast-check';
import { readBundle } from '../../../src/proxy/bundle.js';
import { describeCertificate, warnOfExpiry } from '../../../src/proxy/certificates.js';
import { WproxyError } from '../../../src/support/errors.js';
import { EXPIRED_CA, PROXY_CA, SECOND_CA } from '../../harness/support/certificates.js';
import { failureOf } from '../../harness/support/failures.js';
import { resolve } from './sources.js';
import { at, SEEDED, useFiles, withWarnings } from './support.js';

const BOTH = PROXY_CA.pem + SECOND_CA.pem;
const utf16 = (text: string) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le');
const der = (ca: { der: string }) => Buffer.from(ca.der, 'base64');
const read = async (content: string | Buffer, warnings: string[] = []) => {
  const found = await readBundle(Buffer.from(content), 'ca.pem', (text) => warnings.push(text));
  return found.map(({ thumbprint }) => thumbprint);
};
const hex = (text: string) => Buffer.from(text, 'hex');
const pem = (label: string, ...parts: Buffer[]) =>
  `-----BEGIN ${label}-----\n${Buffer.concat(parts).toString('base64')}\n-----END ${label}-----\n`;

/** What `openssl crl2pkcs7 -nocrl -outform DER` puts around the two certificates. */
const PKCS7 = Buffer.concat([
  hex('3082054406092a864886f70d010702a0820535308205310201013100300b06092a864886f70d010701a0820519'),
  der(PROXY_CA),
  der(SECOND_CA),
  hex('3100'),
]);
/** The same in BER with open lengths, as Java's libraries write it. */
const OPEN_PKCS7 = Buffer.concat([
  hex('308006092a864886f70d010702a08030800201013100300b06092a864886f70d010701a080'),
  der(PROXY_CA),
  der(SECOND_CA),
  hex('00003100000000000000'),
]);
/** What `openssl x509 -trustout` appends for these options. */
const TRUST = {
  '-addtrust serverAuth': '300c300a06082b06010505070301',
  '-addreject serverAuth': '300ca00a06082b06010505070301',
  '-addtrust emailProtection': '300c300a06082b06010505070304',
  '-addreject emailProtection': '300ca00a06082b06010505070304',
  '-setalias a': '30030c0161',
};
const trusted = (option: keyof typeof TRUST) =>
  pem('TRUSTED CERTIFICATE', der(PROXY_CA), hex(TRUST[option])) + SECOND_CA.pem;

const SERVER = `-----BEGIN CERTIFICATE-----
MIIBhTCCASqgAwIBAgIUVtLU6svYGooU4Mjzlmk3jMkGCq8wCgYIKoZIzj0EAwIw
GDEWMBQGA1UEAwwNcHJveHkuZXhhbXBsZTAgFw0yNjEyMjUxNTQ0MTlaGA8yMDk1
MDYwNjE1NDQxOVowGDEWMBQGA1UEAwwNcHJveHkuZXhhbXBsZTBZMBMGByqGSM49
AgEGCCqGSM49AwEHA0IABCEDSUB2c411sP3+tn7nr4k02/qoa354+OPdh6TF/vsI
rXtBppKAT5RTDzhDbE7VjBRi81qsWbfBjU5WL1odWfSjUDBOMB0GA1UdDgQWBBSb
5Z09NJcGtP3Dqn4RQT7hMIETejAfBgNVHSMEGDAWgBSb5Z09NJcGtP3Dqn4RQT7h
MIETejAMBgNVHRMBAf8EAjAAMAoGCCqGSM49BAMCA0kAMEYCIQCXHqFzzUeWh0R+
1HVUjumJVHSgrj6xugcobQp38i5HWQIhAJPgWXL/5eHiNMn72aE/RlJt3PjA/o+P
b/KlFKujoCle
-----END CERTIFICATE-----
`;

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
    'PKCS #7 in DER': PKCS7,
    'PKCS #7 in BER': OPEN_PKCS7,
    'PKCS #7 in PEM': pem('PKCS7', PKCS7),
    'PKCS #7 labelled CERTIFICATE, in UTF-16': utf16(pem('CERTIFICATE', PKCS7)),
    "PKCS #7 with Windows' label": pem('PKCS #7 SIGNED DATA', PKCS7),
    'PKCS #7 in base64': PKCS7.toString('base64'),
    'a block trusted for servers': trusted('-addtrust serverAuth'),
    'a block rejected for mail': trusted('-addreject emailProtection'),
    'a trusted block with only an alias': trusted('-setalias a'),
    'a trusted block without settings': BOTH.replaceAll('CERTIFICATE', 'TRUSTED CERTIFICATE'),
  })) {
    it(`reads ${form}`, async () => {
      expect(await read(content)).to.deep.equal([PROXY_CA.thumbprint, SECOND_CA.thumbprint]);
    });
  }

  for (const option of ['-addreject serverAuth', '-addtrust emailProtection'] as const) {
    it(`leaves out a block made with ${option}, with a warning`, async () => {
      const warnings: string[] = [];
      expect(await read(trusted(option), warnings)).to.deep.equal([SECOND_CA.thumbprint]);
      expect(warnings.join()).to.include('ca.pem, line 1').and.include(PROXY_CA.subject);
    });
  }

  it('passes over other blocks, with a warning', async () => {
    const warnings: string[] = [];
    const others = pem('EC PARAMETERS', hex('06082a8648ce3d030107')) + pem('X509 CRL', hex('3000'));
    const found = await read(PROXY_CA.pem + others + SECOND_CA.pem, warnings);
    expect(found).to.eql([PROXY_CA.thumbprint, SECOND_CA.thumbprint]);
    expect(warnings.join()).to.include('EC PARAMETERS block');
  });

  it('refuses ASCII appended to UTF-16, rather than lose its certificates', async () => {
    const mixed = Buffer.concat([utf16(PROXY_CA.pem), Buffer.from(SECOND_CA.pem)]);
    expect((await failureOf(() => read(mixed))).message).to.include('goes on as ASCII');
  });

  const write = useFiles();
  it("warns of a server's certificate, and of no other", async () => {
    const trustedCA = at({ file: write('chain.pem', SERVER + PROXY_CA.pem) });
    const { certificates, warnings } = await resolve('none', { trustedCA });
    expect(certificates).to.have.length(2);
    expect(warnings).to.have.length(1);
    expect(warnings[0]).to.include('CN=proxy.example').and.include('not a CA');
  });

  it('reads every public root that Node ships', async () => {
    expect(await read(rootCertificates.join('\n'))).to.have.length(new Set(rootCertificates).size);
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
    ['a bundle cut short', BOTH.slice(0, -100), 'line 21: certificate 2 lacks'],
    ['PKCS #7 cut short', PKCS7.subarray(0, 1000), 'damaged PKCS #7'],
    ['a changed byte in PKCS #7', Buffer.from(PKCS7).fill(0, 880, 884), 'is damaged'],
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

  it('never loses a certificate silently when one character changes', async () => {
    const character = fc.constantFrom(...'Aa0+/=- \n*é');
    const bundles = fc.constantFrom(BOTH, pem('PKCS7', PKCS7));
    await fc.assert(
      fc.asyncProperty(bundles, fc.nat(), character, async (text, place, typed) => {
        const index = place % text.length;
        await read(text.slice(0, index) + typed + text.slice(index + 1)).then(
          (found) => expect(found).to.have.length(2),
          (error: unknown) => expect(error).to.be.instanceOf(WproxyError),
        );
      }),
      SEEDED,
    );
  });

  it('refuses arbitrary bytes without a crash', async () => {
    const starts = fc.constantFrom([], [0x30, 0x82], [...OPEN_PKCS7.subarray(0, 37)]);
    await fc.assert(
      fc.asyncProperty(starts, fc.uint8Array(), async (start, bytes) => {
        expect((await failureOf(read(Buffer.from([...start, ...bytes])))).code).to.equal(
          'ca-invalid',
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

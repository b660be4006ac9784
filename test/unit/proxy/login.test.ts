import { expect } from 'chai';
import { combineDesired, showDesired } from '../../../src/plan/desired.js';
import { resolveDesiredProxy } from '../../../src/proxy/desired.js';
import { SOURCE_NAMES } from '../../../src/proxy/sources/table.js';
import { PROXY_CA } from '../../harness/support/certificates.js';
import { HOSTS, useFolder } from '../inventory/support.js';
import { world } from './sources.js';

const PASSWORD = "p@ss:w/ö#rd%41 $&'";
const LOGIN = ['user: CORP\\svc', 'password: {fromFile: password}'];
const ENCODED = "CORP%5Csvc:p%40ss%3Aw%2F%C3%B6%23rd%2541%20%24%26'";
const STATIC = 'httpsProxy: proxy.example:3128';

function useProxyKeys() {
  const { write, load, refusal } = useFolder();
  async function desiredOf(
    keys: string[],
    { env = {}, more = '', file = `${PASSWORD}\r\n` as string | Buffer } = {},
  ) {
    write('password', file);
    const inventory = await load(`proxy:\n  ${keys.join('\n  ')}\n${more}${HOSTS}`, env, [
      ...SOURCE_NAMES,
    ]);
    return combineDesired(
      inventory,
      await resolveDesiredProxy(inventory.proxy, { ...world(), env }),
    );
  }
  return { desiredOf, refusal };
}

describe('proxy.user and proxy.password', () => {
  const { desiredOf, refusal } = useProxyKeys();

  it('go into the URLs of any source, encoded', async () => {
    const env = { HTTP_PROXY: 'http://a.example:80', HTTPS_PROXY: 'https://[fd00::8]:3129/' };
    expect((await desiredOf(['source: env', ...LOGIN], { env })).proxy.variables).to.include({
      HTTP_PROXY: `http://${ENCODED}@a.example:80`,
      HTTPS_PROXY: `https://${ENCODED}@[fd00::8]:3129/`,
    });
  });

  it('make no URL where the source has none', async () => {
    expect((await desiredOf([STATIC, ...LOGIN])).proxy.variables).to.include({
      HTTP_PROXY: null,
      HTTPS_PROXY: `http://${ENCODED}@proxy.example:3128`,
    });
  });

  it('are not shown, even inside a value of env', async () => {
    const more = `env: ${JSON.stringify({ JAVA_OPTS: `-Dpassword=${PASSWORD}` })}\n`;
    expect(showDesired(await desiredOf([STATIC, ...LOGIN], { more }))).to.include({
      HTTPS_PROXY: 'http://CORP%5Csvc:***@proxy.example:3128',
      JAVA_OPTS: '***',
    });
  });

  for (const [keys, expected, file] of [
    [
      ['httpsProxy: http://a:hunter2@p.example', ...LOGIN],
      /yaml:3: .* given twice: .* HTTPS_PROXY \(inventory.yaml:2\)/,
    ],
    [[STATIC, LOGIN[0]], /proxy.password is missing/],
    [[STATIC, LOGIN[1]], /proxy.user is missing/],
    [[STATIC, LOGIN[0], 'password: hunter2'], /Keep it out of the file/],
    [[STATIC, 'user: svc:hunter2', LOGIN[1]], /proxy.user has a colon/],
    [[STATIC, 'user: CORP%5Csvc', LOGIN[1]], /percent-encoded/],
    [[STATIC, ...LOGIN], /several lines/, 'svc\nhunter2\n'],
    [
      [STATIC, ...LOGIN],
      /password:1, which has a character that is not UTF-8/,
      Buffer.from('hunter2é', 'latin1'),
    ],
    [[STATIC, ...LOGIN], /longer than/, 'hunter2'.repeat(5000)],
  ] as [string[], RegExp, (string | Buffer)?][]) {
    it(`are refused with ${expected.source}`, async () => {
      expect(await refusal(desiredOf(keys, { file })))
        .to.match(expected)
        .and.not.include('hunter2');
    });
  }
});

describe("the CA's own text as proxy.trustedCA", () => {
  const { desiredOf, refusal } = useProxyKeys();
  const lines = PROXY_CA.pem.trim().split('\n');

  for (const [form, typed] of Object.entries({
    'a block': ['|', ...lines].join('\n    '),
    'a folded block': ['>', ...lines].join('\n    '),
    'a JSON string': JSON.stringify(PROXY_CA.pem),
    'PEM in base64': Buffer.from(PROXY_CA.pem).toString('base64'),
    'DER in base64': PROXY_CA.der,
  })) {
    it(`is read from ${form}`, async () => {
      const { certificates } = await desiredOf([STATIC, `trustedCa: ${typed}`]);
      expect(certificates.map(({ thumbprint }) => thumbprint)).to.eql([PROXY_CA.thumbprint]);
    });
  }

  it('is not repeated when it is damaged', async () => {
    const said = await refusal(desiredOf([STATIC, `trustedCA: ${PROXY_CA.der.slice(0, 400)}`]));
    expect(said)
      .to.include('inventory.yaml:3: proxy.trustedCA')
      .and.not.include(PROXY_CA.der.slice(0, 20));
  });
});

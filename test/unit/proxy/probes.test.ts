import { expect } from 'chai';
import type { Attempt, AttemptResult, HostReader } from '../../../src/windows/types.js';
import { type Issued, newAuthority, newServer } from '../../harness/support/pki.js';
import { type NewSettings, trySettings } from '../../harness/support/trials.js';

const PROXY = 'http://svc:Heron7@proxy.example';
const [PLAIN, SECURE] = ['http://registry.example/v2/', 'https://registry.example/v2/'];

type Answer = Partial<AttemptResult>;
const proxySays = (status: number | null, head = ''): Answer => ({ stage: 'proxy', status, head });
const NO_CONNECTION: Answer = { stage: 'connect', status: null };

describe('the preflight of a proxy', () => {
  let root: Issued, middle: Issued, server: Issued;
  let asked: Attempt[] | undefined;

  const serverSays = (status: number | null): Answer => ({
    stage: 'origin',
    status,
    chains: [[server.der]],
  });
  const adding = (...added: Issued[]) => added.map((each) => ({ ...each, present: true }));

  /** The host gives these answers in turn. */
  async function check(
    answers: Answer[],
    {
      proxy = PROXY,
      noProxy = '',
      roots = [root],
      ...trial
    }: Partial<NewSettings> & { proxy?: string | null; noProxy?: string; roots?: Issued[] } = {},
  ) {
    asked = undefined;
    const probe: HostReader['probe'] = async ({ attempts }) => {
      const earlier = asked?.length ?? 0;
      asked = [...(asked ?? []), ...attempts];
      const silence = { stage: 'proxy', status: null, problem: 'no answer in time' } as const;
      return {
        results: attempts.map((_, at) => ({
          ...silence,
          head: '',
          chains: [],
          ...answers[earlier + at],
        })),
        roots: roots.map(({ der }) => der),
        intermediates: [],
        now: new Date().toISOString(),
      };
    };
    const variables = { HTTP_PROXY: proxy, HTTPS_PROXY: proxy, NO_PROXY: noProxy };
    const [verdict] = await trySettings({ probe } as HostReader, {
      variables,
      checkUrls: [],
      certificates: [],
      ...trial,
    });
    return verdict;
  }

  before(async () => {
    root = await newAuthority('Root');
    middle = await newAuthority('Middle', { by: root });
    server = await newServer(['registry.example', 'proxy.example'], { by: root });
  });

  for (const [proxy, host, port, authority] of [
    ['http://proxy.example', 'proxy.example', 80, 'proxy.example:80'],
    ['https://proxy.example/', 'proxy.example', 443, 'proxy.example:443'],
    ['http://[fd00::8]:3128', 'fd00::8', 3128, '[fd00::8]:3128'],
    ['proxy.example:8080', 'proxy.example', 8080, 'proxy.example:8080'],
  ] as const) {
    it(`asks ${proxy} for nothing but itself`, async () => {
      await check([], { proxy });
      expect(asked?.[0]).to.include({ host, port, tls: proxy.startsWith('https') });
      for (const { request } of asked ?? []) expect(request).to.include(`CONNECT ${authority} `);
    });
  }

  it('gives the decoded credentials to the proxy, and not to the site behind it', async () => {
    const proxy = 'http://CORP%5Csvc:a%23%E4:b@proxy.example';
    await check([], { proxy, checkUrls: ['https://site.example/a?c#d'] });
    const { request, tunnel } = asked?.[1] ?? {};
    expect(request).to.match(/^CONNECT site\.example:443 /);
    expect(request).to.include(`Proxy-Authorization: Basic ${btoa('CORP\\svc:a#\xE4:b')}\r\n`);
    expect(tunnel?.request)
      .to.match(/^GET \/a\?c /)
      .and.not.include('Authorization');
  });

  const verdicts: [string, string | null, () => Answer[], string | null][] = [
    ['401 for a tunnel', null, () => [proxySays(401)], 'credentials-refused'],
    ['silence', null, () => [proxySays(null)], 'unreachable'],
    ['no connection', PLAIN, () => [NO_CONNECTION, NO_CONNECTION], 'unreachable'],
    ['a URL that works without a login', SECURE, () => [proxySays(407), serverSays(200)], null],
    ['a proxy that cannot reach itself', PLAIN, () => [proxySays(null), proxySays(302)], null],
    ['407 for a URL', PLAIN, () => [proxySays(403), proxySays(407)], 'credentials-refused'],
    ["a site's own 401", PLAIN, () => [proxySays(403), proxySays(401)], null],
    ["a registry's 401 in a tunnel", SECURE, () => [proxySays(407), serverSays(401)], null],
    ['401 for everything', PLAIN, () => [proxySays(401), proxySays(401)], 'credentials-refused'],
    [
      "401 for a URL's tunnel",
      SECURE,
      () => [proxySays(403), proxySays(401)],
      'credentials-refused',
    ],
    [
      'a redirect in place of a tunnel',
      SECURE,
      () => [proxySays(302), proxySays(302)],
      'check-failed',
    ],
    ['a 403 page in a tunnel', SECURE, () => [proxySays(200), serverSays(403)], 'check-failed'],
    ['a 503 page in a tunnel', SECURE, () => [proxySays(200), serverSays(503)], 'check-failed'],
    ['a silent site', SECURE, () => [proxySays(200), serverSays(null)], 'check-failed'],
    [
      'a handshake that breaks off',
      SECURE,
      () => [proxySays(200), { stage: 'origin' }],
      'check-failed',
    ],
    [
      'an answer without a certificate',
      SECURE,
      () => [proxySays(200), { stage: 'origin', status: 200 }],
      'untrusted',
    ],
  ];
  for (const [what, url, answers, code] of verdicts) {
    it(`takes ${what} as ${code ?? 'working'}`, async () => {
      const { problem, warnings } = await check(answers(), { checkUrls: url ? [url] : [] });
      expect([problem?.code ?? null, warnings]).to.eql([code && `proxy-${code}`, []]);
      if (problem) expect(problem.message).to.include('proxy.example:80').and.not.include('Heron');
    });
  }

  for (const status of [403, 503]) {
    it(`stops nothing and proves nothing if all it has seen is ${status}`, async () => {
      const { problem, reach } = await check([proxySays(status)]);
      expect([problem, reach.proved]).to.eql([null, []]);
    });
  }

  for (const [headers, says] of Object.entries({
    'Proxy-Authenticate: Negotiate\r\nproxy-authenticate: NTLM': 'offers only Negotiate and NTLM',
    'Proxy-Authenticate: Negotiate abc==, NTLM': 'offers only Negotiate and NTLM',
    'Proxy-Authenticate: Digest realm="a, Basic b", qop=auth': 'offers only Digest to',
    'Proxy-Authenticate: NTLM\r\nProxy-Authenticate: basic realm="a"': 'refused the credentials',
    'Proxy-Authenticate: Negotiate, Basic realm="a"': 'refused the credentials',
  })) {
    it(`reads ${JSON.stringify(headers)}`, async () => {
      const { problem } = await check([proxySays(407, `HTTP/1.1 407 No\r\n${headers}\r\n\r\n`)]);
      expect(problem?.message).to.include(says);
      expect(problem?.hint.includes('support only Basic')).to.equal(says.startsWith('offers'));
    });
  }

  describe('at an https:// URL', () => {
    const proxy = PROXY.replace('http', 'https');

    it('suggests http:// if it speaks plain HTTP, and sends no password in clear', async () => {
      const { problem } = await check([NO_CONNECTION, proxySays(407)], { proxy });
      expect(problem?.hint).to.include('with http://');
      expect(asked?.map(({ tls, request }) => [tls, request.includes('Basic')])).to.eql([
        [true, false],
        [false, false],
      ]);
    });

    it('does not suggest that to one that refuses plain HTTP', async () => {
      const { problem } = await check([NO_CONNECTION, proxySays(400)], { proxy });
      expect(problem?.hint).to.include('firewalls');
    });

    const greeting = () => [{ ...proxySays(407), chains: [[server.der]] }, proxySays(400)];
    const logins = () => asked?.filter(({ request }) => request.includes('Basic'));

    it('sends the login only under the certificate that it has judged', async () => {
      const answers = [...greeting(), proxySays(200), proxySays(200)];
      expect((await check(answers, { proxy, checkUrls: [PLAIN] })).problem).to.equal(null);
      expect(logins()?.map(({ certificate }) => certificate)).to.eql([server.der, server.der]);
    });

    it('sends no login under a certificate that the host will not trust', async () => {
      const { problem } = await check(greeting(), { proxy, roots: [], checkUrls: [SECURE] });
      expect([problem?.code, logins()]).to.eql(['proxy-untrusted', []]);
    });

    it('stops if the certificate changes to an untrusted one, but not for a trusted one', async () => {
      for (const [by, code] of [
        [root, undefined],
        [undefined, 'proxy-untrusted'],
      ] as const) {
        const { der } = await newServer(['proxy.example'], { by });
        const answers = [...greeting(), { ...NO_CONNECTION, chains: [[der]] }];
        expect((await check(answers, { proxy })).problem?.code).to.equal(code);
      }
    });
  });

  it('fetches directly what NO_PROXY covers, as Go would', async () => {
    const direct = { ...serverSays(401), stage: 'proxy' } as const;
    const trial = { noProxy: '.example', checkUrls: [SECURE] };
    expect((await check([proxySays(200), direct], trial)).problem).to.equal(null);
    expect(asked?.[1]).to.include({ host: 'registry.example', port: 443, tls: true, tunnel: null });
    expect(asked?.[1].request).not.to.include('Authorization');
    const { problem } = await check([proxySays(200), NO_CONNECTION], trial);
    expect(problem?.message).to.include(`${SECURE} without a proxy`);
  });

  for (const proxy of [
    null,
    '',
    'http://svc:a#Heron@proxy',
    '%CORP_PROXY%',
    'socks5://proxy:1080',
  ]) {
    it(`makes no call, and stops nothing, for the proxy ${JSON.stringify(proxy)}`, async () => {
      const { problem, warnings } = await check([], {
        proxy,
        checkUrls: proxy ? [SECURE] : [],
        certificates: adding(root),
      });
      expect([problem, asked]).to.eql([null, undefined]);
      expect(warnings).to.have.length(proxy ? 2 : 0);
      for (const warning of warnings)
        expect(warning)
          .to.match(/^Not tested/)
          .and.not.include('Heron');
    });
  }

  it('takes a redirect to another host for a block page, and names only that host', async () => {
    const redirected = (to: string) =>
      check(
        [proxySays(200), { ...serverSays(302), head: `HTTP/1.1 302 Found\r\nLocation: ${to}\r\n` }],
        { checkUrls: [SECURE] },
      );
    const { problem } = await redirected('https://u:Egret@login.example/?token=Egret');
    expect(problem?.message).to.include('to login.example,').and.not.include('Egret');
    for (const to of ['/v2/other', '//eu.registry.example/v2/']) {
      expect((await redirected(to)).reach.proved).to.eql([SECURE]);
    }
  });

  describe('with an intermediate to add', () => {
    const NAMED = 'CN=Middle is an intermediate, issued by CN=Root';
    const withMiddle = (trial: Parameters<typeof check>[1], ...answers: Answer[]) =>
      check([proxySays(200), ...answers], { certificates: adding(middle), roots: [], ...trial });

    it('passes if the bundle or the host has its root', async () => {
      for (const trial of [{ roots: [root] }, { certificates: adding(middle, root) }]) {
        expect(await withMiddle(trial)).to.deep.include({ problem: null, warnings: [] });
      }
    });

    it('warns if neither has it, also with no proxy', async () => {
      for (const proxy of [PROXY, null]) {
        const { problem, warnings } = await withMiddle({ proxy });
        expect(problem).to.equal(null);
        expect(warnings.join()).to.include(NAMED);
      }
    });
  });
});

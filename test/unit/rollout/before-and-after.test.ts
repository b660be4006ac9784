import { sign, X509Certificate } from 'node:crypto';
import { expect } from 'chai';
import { inventoryWith } from '../../faults/settings.js';
import { assess } from '../../../src/fleet/assess.js';
import { combineDesired } from '../../../src/plan/desired.js';
import { planHost } from '../../../src/plan/plan.js';
import { desiredTarget } from '../../../src/plan/target.js';
import { describeCertificate } from '../../../src/proxy/certificates.js';
import { findDestinations } from '../../../src/rollout/preflight/destinations.js';
import { testHeldSettings } from '../../../src/rollout/preflight/in-use.js';
import { preflight } from '../../../src/rollout/preflight/preflight.js';
import { tryChange } from '../../../src/rollout/preflight/try-change.js';
import { WproxyError } from '../../../src/support/errors.js';
import { VirtualClock } from '../../harness/sim/virtual-clock.js';
import { type Issued, newAuthority, newServer } from '../../harness/support/pki.js';

const REGISTRY = 'https://registry.example/v2/';
const [OLD, NEW] = ['http://svc:Heron7@old.example', 'http://svc:Egret8@new.example'];

/** A status from the registry, the same with a chain or a header, or what the proxy itself says. */
type Answer = number | { status?: number; chain?: Issued[]; head?: string; proxy?: number } | null;

describe('before and after', () => {
  let root: Issued, server: Issued;

  before(async () => {
    root = await newAuthority('Root');
    server = await newServer(['registry.example'], { by: root });
  });

  /** `routes` says what the registry answers through each proxy's name, and under its own. */
  function hostWith(routes: Record<string, Answer>, held: Record<string, string>, more = {}) {
    const answer = ({ host, tunnel, tls }) => {
      const given = routes[host] ?? null;
      if (given === null) return { stage: 'connect', status: null, problem: 'No such host' };
      // Squid's stock rules, which refuse a tunnel to the proxy before they look at the login.
      if (!tunnel && !tls) return { stage: 'proxy', status: 403 };
      const {
        status = 401,
        chain = [server],
        head = '',
        proxy,
      } = typeof given === 'number' ? { status: given } : given;
      if (proxy) return { stage: 'proxy', status: proxy };
      return {
        stage: tunnel ? 'origin' : 'proxy',
        status,
        head,
        chains: [chain.map((it) => it.der)],
      };
    };
    const process = {
      name: 'containerd',
      launchedBy: [],
      environment: new Map(Object.entries(held)),
    };
    const facts = {
      variables: new Map(
        Object.entries(held).map(([name, value]) => [name, { value, kind: 'String' }]),
      ),
      services: [{ name: 'containerd', installed: true, processes: [process], overrides: [] }],
      ...{ rootCertificates: new Set([root.thumbprint]), intermediateCertificates: new Set() },
      ...{ winhttp: { proxy: '', bypass: '' }, ledger: null, antrea: null, otherServices: [] },
      ...more,
    };
    const probe = async ({ attempts }) => ({
      results: attempts.map((each) => ({ head: '', chains: [], problem: null, ...answer(each) })),
      ...{ roots: [root.der], intermediates: [], now: new Date().toISOString() },
    });
    return {
      facts,
      windows: { probe, observe: async () => facts, connect: async () => {}, close() {} },
    };
  }

  async function verdict(routes: Record<string, Answer>, change = {}) {
    const {
      from = OLD,
      to = NEW,
      isCheckUrl,
      proxyIsToGo = false,
      env = [],
      facts: more,
      ...proxy
    } = change;
    const { facts, windows } = hostWith(routes, from ? { HTTPS_PROXY: from } : {}, more);
    const variables = { HTTP_PROXY: null, HTTPS_PROXY: to, NO_PROXY: null, ...proxy.variables };
    const desired = combineDesired(
      { env, serviceOverrides: 'report' },
      { certificates: [], checkUrls: [], warnings: [], ...proxy, variables },
    );
    const plan = planHost(desiredTarget(desired, facts), facts, { restartOnCaChange: true });
    const [checkUrls, registries] = isCheckUrl ? [[REGISTRY], []] : [[], [REGISTRY]];
    const destinations = { checkUrls, registries, warnings: [] };
    const { problem, reach } = (
      await tryChange(windows, { plan, facts, proxyIsToGo }, destinations)
    ).comparison;
    if (problem) return `${problem.code}: ${problem.message}. ${problem.hint}`;
    return reach.proved.length > 0 ? 'proved' : `not tested: ${reach.notTested[0].reason}`;
  }

  const through = (before: Answer, after: Answer) => ({
    'old.example': before,
    'new.example': after,
  });
  const redirect = (host: string) => ({
    status: 302,
    head: `HTTP/1.1 302\r\nLocation: https://${host}/`,
  });
  const PAGE = { status: 200, head: 'HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=utf-8' };
  const [DENIED, WRONG_LOGIN] = [{ proxy: 403 }, { proxy: 407 }];
  const STOPS = /^proxy-check-failed: .*It works now, through old\.example:80/;
  const DIRECT = { 'old.example': 401, 'registry.example': 401 };
  const ONLY_HTTP = { to: null, variables: { HTTP_PROXY: OLD } };
  const unread = { name: 'containerd', installed: true, processes: [], overrides: [] };

  const cases: [string, Record<string, Answer>, object, RegExp][] = [
    ['works, and works', through(401, 200), {}, /^proved/],
    ['fails, and works', through(DENIED, 401), {}, /^proved/],
    ['works, and fails', through(401, DENIED), {}, STOPS],
    ['fails, and fails', through(DENIED, DENIED), {}, /^not tested: .*HTTP 403/],
    [
      'a check URL that fails both ways',
      through(DENIED, DENIED),
      { isCheckUrl: true },
      /^proxy-check/,
    ],
    ['a revoked password, replaced', through(WRONG_LOGIN, 401), {}, /^proved/],
    [
      'a wrong password at the first sync',
      through(null, WRONG_LOGIN),
      { from: null },
      /^proxy-cred/,
    ],
    ['a new proxy that is dead', through(DENIED, null), {}, /^proxy-unreachable/],
    ['a dead proxy that stays', through(null, null), { to: OLD }, /^not tested/],
    [
      'a host whose services are stopped',
      through(401, DENIED),
      { facts: { services: [unread] } },
      STOPS,
    ],
    ['an empty source', through(401, null), { to: null }, /no proxy.*source: none/],
    [
      'an empty source, on a host whose proxy cannot be tested',
      {},
      { from: 'socks5://old.example:1080', to: null },
      /may work now.*no proxy.*source: none/,
    ],
    [
      'source: none, on that host',
      {},
      { from: 'socks5://old.example:1080', to: null, proxyIsToGo: true },
      /^not tested/,
    ],
    [
      'a new proxy that denies it, on that host',
      through(null, DENIED),
      { from: 'socks5://old.example:1080' },
      /^not tested: .*Whether it works now is not known/,
    ],
    ['an empty source, with a direct route', DIRECT, { to: null }, /^proved/],
    [
      'source: none',
      through(401, null),
      { to: null, proxyIsToGo: true, isCheckUrl: true },
      /^not tested/,
    ],
    ['HTTPS_PROXY lost', through(401, null), { ...ONLY_HTTP, isCheckUrl: true }, STOPS],
    ['NO_PROXY grown too wide', through(401, 401), { variables: { NO_PROXY: '.example' } }, STOPS],
    ['a new redirect', through(401, redirect('block.example')), {}, /block\.example.*block page/],
    [
      'a redirect that was there',
      through(redirect('a.example'), redirect('a.example')),
      { isCheckUrl: true },
      /^not tested/,
    ],
    ["a web page in place of the registry's answer", through(401, PAGE), {}, STOPS],
  ];
  for (const [what, routes, change, expected] of cases) {
    it(`judges ${what}`, async () => {
      expect(await verdict(routes, change))
        .to.match(expected)
        .and.not.match(/Heron|Egret/);
    });
  }

  const owning = (owned: Issued) => ({
    ledger: {
      owned: { variables: [], certificates: [owned], intermediates: [], winhttp: [] },
      change: {},
    },
  });

  it('stops the removal of the CA that the proxy signs with, and not its renewal', async () => {
    const change = { to: OLD, facts: owning(root) };
    expect(await verdict(through(401, null), change)).to.match(/^proxy-untrusted/);
    const certificates = [describeCertificate((await newAuthority('Root', { keyOf: root })).der)];
    expect(await verdict(through(401, null), { ...change, certificates })).to.equal('proved');
  });

  it('names a negative serial number, unless GODEBUG is going to allow it', async () => {
    const routes = through(401, { chain: [withNegativeSerial(server, root)] });
    expect(await verdict(routes)).to.match(/^proxy-untrusted: .*GODEBUG=x509negativeserial=1/);
    const env = [{ name: 'GODEBUG', value: 'http2client=0,x509negativeserial=1', secret: false }];
    expect(await verdict(routes, { env })).to.equal('proved');
  });

  it('lets WinHTTP get the proxy where a public root is missing, but not for any other', async () => {
    const signedBy = async (name: string) =>
      through(null, {
        chain: [await newServer(['registry.example'], { by: await newAuthority(name) })],
      });
    const PUBLIC = 'C=US, O=Internet Security Research Group, CN=ISRG Root X1';
    const [open, own] = [await signedBy(PUBLIC), await signedBy('Corp Root')];
    const change = { from: null, isCheckUrl: true };
    const winhttp = { proxy: 'new.example:80', bypass: '' };
    expect(await verdict(open, change)).to.match(/^proxy-untrusted: .*Set proxy\.winhttp: true/);
    expect(await verdict(open, { ...change, winhttp })).to.match(/^not tested: .*WinHTTP/);
    expect(await verdict(own, { ...change, winhttp })).to.match(/^proxy-untrusted/);
  });

  const runWith = (
    images: string[],
    nodeImages: string[] = [],
    ignoreRegistries: string[] = [],
  ) => {
    const inventory = inventoryWith();
    return {
      inventory: { ...inventory, proxy: { ...inventory.proxy, ignoreRegistries } },
      cluster: {
        windowsNodes: async () => [{ name: 'win-1', images: nodeImages }],
        podImages: async () => images,
        getObject: async () => ({}),
      },
    };
  };
  const hostsIn = async (run) =>
    (await findDestinations(run, null)).registries.map((url) => new URL(url).host);

  for (const [answer, calls, code] of [
    [401, [['svc:Egret8']], undefined],
    [WRONG_LOGIN, [['svc:Egret8'], ['svc:Heron7']], 'proxy-credentials-refused'],
    [{ proxy: 403 }, [['svc:Egret8'], ['svc:Heron7']], 'proxy-check-failed'],
    [redirect('login.example'), [['svc:Egret8'], ['svc:Heron7']], 'proxy-check-failed'],
  ] as const) {
    it(`never sends a user's old and new password at once, where the new one gets ${JSON.stringify(answer)}`, async () => {
      const [held, wanted] = [401, answer].map((each) =>
        hostWith({ 'old.example': each }, { HTTPS_PROXY: OLD }),
      );
      const sent: string[][] = [];
      const probe = (asked) => {
        const logins = asked.attempts.map(({ request }) => atob(/Basic (\S+)/.exec(request)![1]));
        sent.push([...new Set<string>(logins)]);
        return (logins[0] === 'svc:Heron7' ? held : wanted).windows.probe(asked);
      };
      const variables = {
        HTTP_PROXY: null,
        HTTPS_PROXY: OLD.replace('Heron7', 'Egret8'),
        NO_PROXY: null,
      };
      const desired = combineDesired(
        { env: [], serviceOverrides: 'report' },
        { variables, certificates: [], checkUrls: [], warnings: [] },
      );
      const { facts } = held;
      const plan = planHost(desiredTarget(desired, facts), facts, { restartOnCaChange: true });
      const destinations = { checkUrls: [], registries: [REGISTRY], warnings: [] };
      const { comparison } = await tryChange(
        { probe },
        { plan, facts, proxyIsToGo: false },
        destinations,
      );
      expect([sent, comparison.problem?.code]).to.eql([calls, code]);
    });
  }

  it('lets one host try a changed password, and the others only if it is not refused', async () => {
    const variables = { HTTP_PROXY: null, HTTPS_PROXY: NEW, NO_PROXY: '*.svc' };
    const desired = combineDesired(
      { env: [], serviceOverrides: 'report' },
      { variables, certificates: [], checkUrls: [], warnings: [] },
    );
    const run = {
      ...runWith(['registry.example/app']),
      parallel: 4,
      clock: new VirtualClock(),
      report() {},
    };
    for (const [answer, asked] of [
      [WRONG_LOGIN, 1],
      [DENIED, 3],
      [401, 3],
    ] as const) {
      const hosts = ['win-1', 'win-2', 'win-3'].map((name) => {
        const { facts, windows } = hostWith(through(401, answer), { HTTPS_PROXY: OLD });
        const observed = { host: { name, windows }, facts, node: null };
        return assess(observed, desiredTarget(desired, facts), run.inventory);
      });
      const result = await preflight(run, hosts, desired);
      expect([result.hosts.size, result.refusal === null]).to.eql([asked, answer === 401]);
    }
  });

  describe('the registries', () => {
    it("are those of the pods and then of the Nodes, but never a cloud's metadata address", async () => {
      const images = ['z.example/a', 'z.example/b:1', 'nginx', 'Not an image'];
      const metadata = [
        '169.254.169.254',
        '100.100.100.200:443',
        '[fd00:ec2::254]',
        '[::ffff:169.254.169.254]',
      ];
      const run = runWith(
        [...images, ...metadata.map((address) => `${address}/a`)],
        ['a.example:5000/a@sha256:ab', 'z.example/c'],
      );
      expect(await hostsIn(run)).to.eql(['z.example', 'registry-1.docker.io', 'a.example:5000']);
    });

    it('are at most twenty, and the rest is named', async () => {
      const images = Array.from({ length: 21 }, (_, at) => `r${at + 10}.example/app`);
      const { registries, warnings } = await findDestinations(runWith(images), null);
      expect(registries).to.have.length(20);
      expect(warnings.join()).to.match(/^Not tested: r30\.example\./);
    });

    it('leave out what is ignored, however it is spelled', async () => {
      const images = [
        'a.example:5000/x',
        'b.example/x',
        'eu.c.example/x',
        'nginx',
        'eu.a.example/x',
      ];
      const ignored = ['A.example', 'https://b.example:443/v2/', '*.c.example', 'docker.io'];
      expect(await hostsIn(runWith(images, [], ignored))).to.eql(['eu.a.example']);
      expect(await hostsIn(runWith([images[0]], [], ['a.example:6000']))).to.have.length(1);
    });

    it("are the Nodes' alone without the right to list pods, but not during an outage", async () => {
      const run = runWith([], ['a.example/x']);
      run.cluster.podImages = () => Promise.reject(new WproxyError('api-forbidden', 'No', ''));
      expect(await hostsIn(run)).to.eql(['a.example']);
      run.cluster.podImages = () => Promise.reject(new WproxyError('api-unavailable', 'No', ''));
      expect(await hostsIn(run).catch(({ code }) => code)).to.equal('api-unavailable');
    });
  });

  describe('the settings that a host holds', () => {
    async function problemWith(answer: Answer, facts = {}, reached?: Set<string>) {
      const { windows } = hostWith(through(answer, null), { HTTPS_PROXY: OLD }, facts);
      const run = runWith(['registry.example/app']);
      return (await testHeldSettings(run, { name: 'win-1', windows }, null, reached))?.code;
    }

    it('have a problem if the password is revoked or the proxy is dead', async () => {
      expect(await problemWith(WRONG_LOGIN)).to.equal('proxy-credentials-refused');
      expect(await problemWith(null)).to.equal('proxy-unreachable');
    });

    it('have one for a registry only while it fails after it has worked', async () => {
      const reached = new Set<string>();
      const codes = [];
      for (const answer of [DENIED, 401, DENIED, DENIED, 401]) {
        codes.push(await problemWith(answer, {}, reached));
      }
      const failed = 'proxy-check-failed';
      expect(codes).to.eql([undefined, undefined, failed, failed, undefined]);
    });

    it('have one if the proxy no longer signs with the CA that the host was given', async () => {
      const rotated = { chain: [await newServer(['registry.example'])] };
      expect(await problemWith(rotated, owning(root))).to.equal('proxy-untrusted');
      expect(await problemWith(rotated)).to.equal(undefined);
    });
  });
});

/** No library writes one, so this sets the sign bit and signs again. */
function withNegativeSerial(certificate: Issued, issuer: Issued): Issued {
  const der = Buffer.from(certificate.der, 'base64');
  const serial = Buffer.from(new X509Certificate(der).serialNumber, 'hex');
  const at = der.indexOf(serial);
  der[der[at - 1] === 0 ? at - 1 : at] = 0x80;
  const bodyEnd = 4 + (der[5] === 0x81 ? 3 + der[6] : 4 + der.readUInt16BE(6));
  // The algorithm takes 12 bytes and the signature's header 3. A signature's length varies.
  const room = der.subarray(bodyEnd + 15);
  for (;;) {
    const signature = sign('sha256', der.subarray(4, bodyEnd), issuer.key);
    if (signature.length !== room.length) continue;
    signature.copy(room);
    return { ...certificate, der: der.toString('base64') };
  }
}

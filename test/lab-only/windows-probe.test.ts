import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import { AuthorityInfoAccessExtension } from '@peculiar/x509';
import { expect } from 'chai';
import type { HostReader } from '../../src/windows/types.js';
import { useFleet } from '../harness/fleet/mocha.js';
import { INSIDE } from '../harness/fleet/names.js';
import { labExtras } from '../harness/lab/extras.js';
import { loopbackProbe } from '../harness/sim/proxy-probe.js';
import { type Issued, newAuthority, newServer } from '../harness/support/pki.js';
import { trySettings } from '../harness/support/trials.js';
import { identityOf, useWindowsHost, writeOf } from '../harness/support/windows-host.js';

/** Longer than the 10 s that a step may take. */
const CHAIN_STALL_MS = 11_000;

const simulated = {
  probe: async ({ attempts }) => ({
    results: await Promise.all(attempts.map((attempt) => loopbackProbe(attempt, 10_000))),
    ...{ roots: [], intermediates: [], now: new Date().toISOString() },
  }),
} as Pick<HostReader, 'probe'> as HostReader;

describe('probing proxies from a lab node', () => {
  const fleet = useFleet({ reset: 'once' });
  const host = useWindowsHost(fleet);
  const servers: net.Server[] = [];
  const sockets: net.Socket[] = [];
  /** What the https:// proxy was sent. */
  const logins: string[] = [];
  let root: Issued;
  let secureSite: string, plainSite: string, secureProxy: string, tinyproxy: string;

  const site: http.RequestListener = (request, response) =>
    response.writeHead(Number(request.url?.slice(1)) || 400).end();
  const adding = (...added: Issued[]) =>
    added.map(({ der, thumbprint }) => ({ der, thumbprint, present: true }));
  const through = (proxy: string, ...checkUrls: string[]) => ({
    variables: { HTTP_PROXY: proxy, HTTPS_PROXY: proxy, NO_PROXY: null },
    checkUrls,
    certificates: adding(root),
  });
  const loggedIn = () => tinyproxy.replace('//', '//svc:Heron%2E7@');

  async function listen(server: net.Server) {
    servers.push(server);
    server.on('connection', (socket) => sockets.push(socket.on('error', () => undefined)));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return `127.0.0.1:${(server.address() as net.AddressInfo).port}`;
  }

  const serve = ({ pem, key }: Issued) => listen(https.createServer({ cert: pem, key }, site));

  /** Also holds the simulated host's probe to the same codes. */
  async function problemsOf(...settings: ReturnType<typeof through>[]) {
    const verdicts = await Promise.all(
      [host(), simulated].map((it) => trySettings(it, ...settings)),
    );
    const both = verdicts.map((all) => all.map(({ problem }) => problem));
    const [codes, simulatedCodes] = both.map((all) => all.map((problem) => problem?.code ?? 'ok'));
    expect(simulatedCodes, both.join('\n')).to.eql(codes);
    return { codes, problems: both[0] };
  }

  before(async () => {
    root = await newAuthority('Probe Root');
    const own = await newServer(['127.0.0.1', 'localhost'], { by: root });
    plainSite = await listen(http.createServer(site));
    secureSite = await serve(own);
    const tunnels = https.createServer({ cert: own.pem, key: own.key });
    tunnels.on('connect', ({ url, headers }, client) => {
      logins.push(...[headers['proxy-authorization'] ?? []].flat());
      client.on('error', () => undefined);
      if (url !== secureSite) return client.end('HTTP/1.1 403 No\r\n\r\n');
      const origin = net.connect(Number(url.split(':')[1]), '127.0.0.1');
      sockets.push(origin.on('error', () => undefined));
      client.write('HTTP/1.1 200 OK\r\n\r\n');
      client.pipe(origin).pipe(client);
    });
    secureProxy = await listen(tunnels);
    tinyproxy = await labExtras(fleet()).startProxy({ user: 'svc', password: 'Heron.7' });
  });

  after(() => {
    for (const socket of sockets) socket.destroy();
    for (const server of servers) server.close();
  });

  it("judges tinyproxy's credentials, and fetches URLs whose CA is yet to be installed", async () => {
    const wrong = tinyproxy.replace('//', '//svc:heron.7@');
    const { codes } = await problemsOf(
      through(loggedIn()),
      through(loggedIn(), `http://${plainSite}/401`, `https://${secureSite}/301`),
      through(tinyproxy),
      through(wrong),
      through(wrong, `http://${plainSite}/200`),
      through(loggedIn(), `https://${secureSite}/500`),
      { ...through(loggedIn(), `https://${secureSite}/301`), certificates: [] },
    );
    const refused = Array(3).fill('proxy-credentials-refused');
    expect(codes).to.eql(['ok', 'ok', ...refused, 'proxy-check-failed', 'proxy-untrusted']);
  });

  it('speaks TLS to an https:// proxy, and gives up on what is no proxy', async () => {
    const silent = await listen(net.createServer());
    const notHttp = await listen(net.createServer((socket) => socket.write('SSH-2.0-other\r\n')));
    const closed = await listen(net.createServer());
    servers.pop()?.close();
    const { codes, problems } = await problemsOf(
      through(`https://${secureProxy}`, `https://${secureSite}/200`),
      through(loggedIn().replace('http', 'https')),
      ...[silent, notHttp, closed].map((address) => through(`http://${address}`)),
    );
    expect(codes).to.eql(['ok', ...Array(4).fill('proxy-unreachable')]);
    expect(problems[1]?.message).to.include('speaks plain HTTP');
  });

  it("reaches no name but the fleet's own, directly or through a proxy", async () => {
    const port = plainSite.split(':')[1];
    const direct = (name: string) => {
      const settings = through(loggedIn(), `http://${name}:${port}/200`);
      return { ...settings, variables: { ...settings.variables, NO_PROXY: '*' } };
    };
    const foreign = through(loggedIn(), 'https://registry.example/v2/');
    const { codes, problems } = await problemsOf(
      direct(INSIDE),
      direct('registry.example'),
      foreign,
    );
    expect(codes).to.eql(['ok', 'proxy-check-failed', 'proxy-check-failed']);
    expect(problems[1]?.message).to.match(/Host not found$/);
    // A lookup that failed would be a 500.
    expect(problems[2]?.message).to.include('HTTP 403');
  });

  it('gives an https:// proxy the password only if the node will trust it', async () => {
    const settings = through(`https://svc:Heron7@${secureProxy}`, `https://${secureSite}/200`);
    const [untrusted] = await trySettings(host(), { ...settings, certificates: [] });
    expect([untrusted.problem?.code, logins]).to.eql(['proxy-untrusted', []]);
    const [trusted] = await trySettings(host(), settings);
    expect(trusted.problem).to.equal(null);
    expect(logins).to.include(`Basic ${btoa('svc:Heron7')}`);
  });

  it('sends nothing to a server that shows another certificate than the one it is given', async () => {
    const [shown, other] = [await newServer(['127.0.0.1']), await newServer(['127.0.0.1'])];
    const port = Number((await serve(shown)).split(':')[1]);
    const request = 'GET /204 HTTP/1.1\r\nHost: a\r\n\r\n';
    const attempt = { host: '127.0.0.1', port, tls: true, request, tunnel: null };
    const attempts = [other, shown].map(({ der }) => ({ ...attempt, certificate: der }));
    const { results } = await host().probe({ attempts, certificates: [] });
    expect(results.map(({ stage, status }) => `${stage} ${status}`)).to.eql([
      'connect null',
      'proxy 204',
    ]);
  });

  it('does not test what speaks only TLS 1.3 from a Windows without it, and tells it from other alerts', async () => {
    const { pem: cert, key } = await newServer(['127.0.0.1'], { by: root });
    const modern = await listen(https.createServer({ cert, key, minVersion: 'TLSv1.3' }, site));
    const ACCESS_DENIED = Buffer.from([21, 3, 3, 0, 2, 2, 49]);
    const denies = await listen(
      net.createServer((it) => it.once('data', () => it.end(ACCESS_DENIED))),
    );
    const [proxy, origin, denied] = await trySettings(
      host(),
      through(`https://${modern}`),
      through(loggedIn(), `https://${modern}/200`),
      through(loggedIn(), `https://${denies}/200`),
    );
    expect([proxy.problem, origin.problem]).to.eql([null, null]);
    expect(proxy.warnings.join()).to.match(/^Not tested: .* needs TLS 1\.3/);
    expect(origin.reach.notTested[0].reason).to.include('needs TLS 1.3');
    expect(denied.problem?.code).to.equal('proxy-check-failed');
  });

  it('does not blame the proxy for the time that Windows takes to build a chain', async () => {
    // Windows stalls at Windows Update. Wine stalls in the same call, at the issuer's address.
    let stalls = 0;
    const slow = await listen(
      http.createServer((_request, response) => {
        setTimeout(() => response.writeHead(404).end(), stalls++ === 0 ? CHAIN_STALL_MS : 0);
      }),
    );
    const extensions = [new AuthorityInfoAccessExtension({ caIssuers: `http://${slow}/ca.cer` })];
    const address = await serve(await newServer(['127.0.0.1'], { by: root, extensions }));
    const [{ problem }] = await trySettings(host(), through(loggedIn(), `https://${address}/200`));
    expect(problem).to.equal(null);
    expect(stalls).to.be.above(0);
  });

  it("finds a chain's root and intermediates in the host's own stores", async () => {
    const upper = await newAuthority('Upper', { by: root });
    const lower = await newAuthority('Lower', { by: upper });
    const address = await serve(await newServer(['127.0.0.1'], { by: upper }));
    const settings = { ...through(loggedIn()), certificates: adding(lower) };
    expect((await trySettings(host(), settings))[0].warnings.join()).to.include('intermediate');

    const stored = { certificates: adding(root), intermediates: adding(upper) };
    await host().write(writeOf(await identityOf(host()), stored));
    for (const checkUrls of [[], [`https://${address}/200`]]) {
      const [verdict] = await trySettings(host(), { ...settings, checkUrls });
      expect(verdict.problem).to.equal(null);
      expect(verdict.warnings.join()).not.to.include('intermediate');
    }
  });
});

import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import { expect } from 'chai';
import { attemptsFor, judgeProbe } from '../../src/windows/probe.js';
import type { ProxyProbe } from '../../src/windows/types.js';
import { useFleet } from '../fleet/mocha.js';
import { labExtras } from '../lab/extras.js';
import { loopbackProbe } from '../sim/proxy-probe.js';
import { useWindowsHost } from '../support/windows-host.js';

describe('probing proxies from a lab node', () => {
  const fleet = useFleet({ reset: 'once' });
  const host = useWindowsHost(fleet);
  const servers: net.Server[] = [];
  const sockets: net.Socket[] = [];
  let secureSite: string, plainSite: string, secureProxy: string;

  async function listen(server: net.Server) {
    servers.push(server);
    server.on('connection', (socket) => sockets.push(socket.on('error', () => undefined)));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return `127.0.0.1:${(server.address() as net.AddressInfo).port}`;
  }

  /** Also holds the simulated host's probe to the same outcomes. */
  async function outcomesOf(probes: ProxyProbe[]) {
    const simulate = async (probe: ProxyProbe) => {
      const results = attemptsFor(probe).map((attempt) => loopbackProbe(attempt, 10_000));
      return judgeProbe(probe, await Promise.all(results));
    };
    const both = await Promise.all([
      host().probeProxies(probes),
      Promise.all(probes.map(simulate)),
    ]);
    const [real, simulated] = both.map((results) => results.map(({ outcome }) => outcome));
    expect(simulated, JSON.stringify(both)).to.eql(real);
    return real;
  }

  before(async () => {
    const selfSigned = 'req -x509 -newkey rsa:2048 -nodes -keyout - -subj /CN=untrusted.example';
    const pem = execFileSync('openssl', selfSigned.split(' '), { stdio: 'pipe' });
    const site: http.RequestListener = (request, response) =>
      response.writeHead(Number(request.url?.slice(1)) || 400).end();
    plainSite = await listen(http.createServer(site));
    secureSite = await listen(https.createServer({ key: pem, cert: pem }, site));
    const tunnels = https.createServer({ key: pem, cert: pem }).on('connect', ({ url }, client) => {
      client.on('error', () => undefined);
      if (url !== secureSite) return client.end('HTTP/1.1 403 No\r\n\r\n');
      const origin = net.connect(Number(url.split(':')[1]), '127.0.0.1');
      sockets.push(origin.on('error', () => undefined));
      client.write('HTTP/1.1 200 OK\r\n\r\n');
      client.pipe(origin).pipe(client);
    });
    secureProxy = await listen(tunnels);
  });

  after(() => {
    for (const socket of sockets) socket.destroy();
    for (const server of servers) server.close();
  });

  it("judges tinyproxy's credentials, and fetches URLs whose CA is not installed", async () => {
    const bare = await labExtras(fleet()).startProxy({ user: 'svc', password: 'Heron.7' });
    const right = bare.replace('//', '//svc:Heron%2E7@');
    const wrong = bare.replace('//', '//svc:heron.7@');
    const outcomes = await outcomesOf([
      { proxyUrl: right, checkUrls: [] },
      { proxyUrl: bare, checkUrls: [] },
      { proxyUrl: wrong, checkUrls: [] },
      { proxyUrl: wrong, checkUrls: [`http://${plainSite}/200`] },
      { proxyUrl: right, checkUrls: [`http://${plainSite}/200`, `https://${secureSite}/301`] },
      { proxyUrl: right, checkUrls: [`http://${plainSite}/401`] },
      { proxyUrl: right, checkUrls: [`https://${secureSite}/500`] },
    ]);
    const refused = Array(3).fill('credentials-refused');
    expect(outcomes).to.eql(['ok', ...refused, 'ok', 'check-failed', 'check-failed']);
  });

  it('speaks TLS to an https:// proxy, and gives up on what is no proxy', async () => {
    const silent = await listen(net.createServer());
    const notHttp = await listen(net.createServer((socket) => socket.write('SSH-2.0-other\r\n')));
    const closed = await listen(net.createServer());
    servers.pop()?.close();
    const outcomes = await outcomesOf([
      { proxyUrl: `https://${secureProxy}`, checkUrls: [`https://${secureSite}/200`] },
      ...[`https://${plainSite}`, `http://${silent}`, `http://${notHttp}`, `http://${closed}`].map(
        (proxyUrl) => ({ proxyUrl, checkUrls: [] }),
      ),
    ]);
    expect(outcomes).to.eql(['ok', ...Array(4).fill('unreachable')]);
  });
});

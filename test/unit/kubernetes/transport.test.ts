import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { createServer, type RequestListener, type Server } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect } from 'chai';
import { createCluster } from '../../../src/kubernetes/cluster.js';
import { openTransport } from '../../../src/kubernetes/transport.js';
import type { ApiTransport } from '../../../src/kubernetes/types.js';
import { systemClock, type Clock } from '../../../src/support/clock.js';
import { waitFor } from '../../harness/fleet/wait.js';
import { startProxyServer } from '../../harness/sim/proxy-server.js';
import { startSocksProxy } from '../../harness/sim/socks-proxy.js';
import { VirtualClock } from '../../harness/sim/virtual-clock.js';
import { PROXY_CA } from '../../harness/support/certificates.js';
import { NEVER, refusal, writeKubeconfig } from '../../harness/support/cluster.js';

const echo: RequestListener = ({ url, headers }, response) =>
  response.end(JSON.stringify({ url, ...headers }));

describe('the HTTP transport', () => {
  let dir: string;
  let server: Server;
  let url: string;
  let answer: RequestListener;
  let sockets: Socket[];
  let transport: ApiTransport;
  let said: string;

  beforeEach(async () => {
    dir = await mkdtemp(join(tmpdir(), 'wproxy-transport-'));
    [answer, sockets, said] = [echo, [], ''];
    server = createServer((request, response) => answer(request, response));
    server.on('connection', (socket) => sockets.push(socket));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  });

  afterEach(async () => {
    transport?.close();
    server.close().closeAllConnections();
    await rm(dir, { recursive: true });
  });

  async function open(user: object, cluster: object = {}, clock?: Clock) {
    const entry = { server: url, 'insecure-skip-tls-verify': true, ...cluster };
    const kubeconfig = await writeKubeconfig(dir, entry, user);
    const terminal = { canAsk: false, interject: (text: string) => void (said += text) };
    transport = await openTransport({ kubeconfig, env: process.env, clock, terminal });
  }

  const get = async (signal = NEVER) =>
    JSON.parse((await transport.send({ method: 'GET', path: '/api' }, signal)).body);
  const allClosed = () =>
    waitFor('sockets to close', () => sockets.every((s) => s.destroyed), 4000);

  it('sends the token and impersonation below the path of the server', async () => {
    await open({ token: 'abc', as: 'ops', 'as-uid': '7' }, { server: `${url}/k8s/c-1/` });
    expect(await get()).to.include({
      url: '/k8s/c-1/api',
      authorization: 'Bearer abc',
      'impersonate-user': 'ops',
      'impersonate-uid': '7',
    });
  });

  it('keeps the token off plain HTTP unless security is waived', async () => {
    await open({ token: 'abc' }, { 'insecure-skip-tls-verify': false });
    expect(await get()).not.to.have.property('authorization');
  });

  it('refuses a CA beside insecure-skip-tls-verify', async () => {
    const cluster = {
      server: url.replace('http:', 'https:'),
      'certificate-authority-data': btoa(PROXY_CA.pem),
    };
    const { hint } = await refusal(open({ token: 'abc' }, cluster), 'kubeconfig-invalid');
    expect(hint).to.include('Remove insecure-skip-tls-verify');
  });

  it('repeats a write where a 307 points, but follows no login page and no loop', async () => {
    await open({ token: 'abc' });
    const patch = () => transport.send({ method: 'PATCH', path: '/api', body: { a: 1 } }, NEVER);
    const redirect = (status: number, location: string) => {
      answer = async (request, response) => {
        const { method, url, headers } = request;
        if (url === '/api') response.writeHead(status, { location }).end();
        else response.end(`${method} ${url} ${headers.authorization} ${await text(request)}`);
      };
    };
    const elsewhere = url.replace('127.0.0.1', 'localhost');
    redirect(307, `${elsewhere}/moved`);
    expect((await patch()).body).to.equal('PATCH /moved Bearer abc {"a":1}');
    redirect(302, '/moved');
    expect((await patch()).status).to.equal(302);
    expect((await transport.send({ method: 'GET', path: '/api' }, NEVER)).status).to.equal(200);
    redirect(302, `${elsewhere}/login`);
    expect((await transport.send({ method: 'GET', path: '/api' }, NEVER)).status).to.equal(302);
    redirect(308, '/api');
    expect((await patch()).status).to.equal(308);
  });

  it('reads Retry-After as seconds or as a date', async () => {
    const clock = new VirtualClock();
    await open({}, {}, clock);
    const soon = new Date(clock.date().getTime() + 9000).toUTCString();
    for (const [value, ms] of [
      ['7', 7000],
      [soon, 9000],
      ['soon', undefined],
    ] as const) {
      answer = (_, response) => response.writeHead(429, { 'retry-after': value }).end();
      const reply = await transport.send({ method: 'GET', path: '/api' }, NEVER);
      expect(reply.retryAfterMs).to.equal(ms);
    }
  });

  it('lets a SOCKS proxy resolve the name of the server', async () => {
    const proxy = await startSocksProxy();
    const server = url.replace('127.0.0.1', 'localhost');
    await open({}, { server, 'proxy-url': proxy.url });
    await get().finally(proxy.stop);
    expect(proxy.asked).to.deep.equal(['localhost']);
  });

  it('leaves no connection to a proxy that never answers', async () => {
    server.on('connect', (_, socket) => socket.on('end', () => socket.destroy()).resume());
    await open({}, { 'proxy-url': url });
    const pending = get().catch((error) => error.name);
    await once(server, 'connect');
    transport.close();
    expect(await pending).to.equal('AbortError');
    await allClosed();
  });

  it('uses the token of a removed auth-provider while it lasts, and then names its successor', async () => {
    const gcp = (expiry: string) => ({
      'auth-provider': { name: 'gcp', config: { 'access-token': 'abc', expiry } },
    });
    await open(gcp('2999-01-01T00:00:00Z'));
    expect(await get()).to.include({ authorization: 'Bearer abc' });
    const { hint } = await refusal(open(gcp('2001-01-01T00:00:00Z')), 'api-unauthorized');
    expect(hint).to.include('gke-gcloud-auth-plugin');
  });

  it('follows a token file as it rotates', async () => {
    await writeFile(join(dir, 'token'), 'first\r\n');
    await open({ tokenFile: 'token' });
    expect(await get()).to.include({ authorization: 'Bearer first' });
    await writeFile(join(dir, 'token'), 'second');
    expect(await get()).to.include({ authorization: 'Bearer second' });
  });

  it('makes 2,000 calls over one connection, and closes it', async () => {
    await open({});
    for (let call = 0; call < 2000; call++) await get();
    expect(sockets).to.have.length(1);
    transport.close();
    await allClosed();
  });

  it('drops the connection of an aborted request', async () => {
    const stop = new AbortController();
    answer = () => stop.abort();
    await open({});
    expect(await get(stop.signal).catch((error) => error.name)).to.equal('AbortError');
    await allClosed();
  });

  it('gives up a reply, or a line of a watch, that never ends', async () => {
    const chunk = Buffer.alloc(2 ** 20, 'x');
    answer = (_, response) => response.on('drain', () => response.write(chunk)).write(chunk);
    await open({});
    const { lines } = await transport.stream('/', NEVER);
    for (const read of [get, () => lines[Symbol.asyncIterator]().next()]) {
      expect((await refusal(read(), 'api-error')).message).to.include('within 64 MiB');
    }
    await allClosed();
  });

  it('joins lines that arrive in pieces, even inside a character', async () => {
    const bytes = Buffer.from('één\ntwee\n');
    answer = (_, response) =>
      response.write(bytes.subarray(0, 1), () => response.end(bytes.subarray(1)));
    await open({});
    const lines = [];
    for await (const line of (await transport.stream('/', NEVER)).lines) lines.push(line);
    expect(lines).to.deep.equal(['één', 'twee']);
  });

  it('goes through proxy-url, over one connection, with the token of an auth-provider', async () => {
    const proxy = await startProxyServer();
    const claims = Buffer.from(JSON.stringify({ exp: 2 ** 40 })).toString('base64url');
    const token = `e30.${claims}.x`;
    const user = { 'auth-provider': { name: 'oidc', config: { 'id-token': token } } };
    try {
      await open(user, { 'proxy-url': proxy.url });
      await get();
      expect(await get()).to.include({ authorization: `Bearer ${token}` });
      expect(sockets).to.have.length(1);
    } finally {
      await proxy.stop();
    }
    await allClosed();
    expect(await get().catch((error) => error.code)).to.match(/ECONNREFUSED|ECONNRESET/);
  });

  for (const [what, user, cluster] of [
    ['server', {}, { server: 'ftp://a:planted@api.example' }],
    ['proxy-url', {}, { 'proxy-url': 'a:planted@proxy.example' }],
    ['token', { token: 'planted\nover two lines' }, {}],
    ['certificate authority', {}, { 'certificate-authority-data': 'planted' }],
    ['client certificate or key', { 'client-key-data': 'planted' }, {}],
  ] as const) {
    it(`refuses a damaged ${what} without showing it`, async () => {
      const { message } = await refusal(open(user, cluster), 'kubeconfig-invalid');
      expect(message).to.include(what).and.not.include('planted');
    });
  }

  describe('with a credential plugin', () => {
    const plugin = (script: string) => ({
      exec: {
        apiVersion: 'client.authentication.k8s.io/v1',
        command: process.execPath,
        args: ['-e', script, 'planted'],
        env: [{ name: 'FILE', value: join(dir, 'plugin') }],
      },
    });
    const counting = (expirationTimestamp?: string) =>
      plugin(`fs.appendFileSync(process.env.FILE, 'x');
        const { kind } = JSON.parse(process.env.KUBERNETES_EXEC_INFO);
        const token = kind + fs.readFileSync(process.env.FILE).length;
        console.log(JSON.stringify({ status: { token, ...${JSON.stringify({ expirationTimestamp })} } }))`);

    it('runs it once, and again after a 401', async () => {
      await open(counting());
      await Promise.all([get(), get()]);
      expect(await get()).to.include({ authorization: 'Bearer ExecCredential1' });
      answer = (_, response) => ((answer = echo), response.writeHead(401).end());
      expect(await get()).to.include({ authorization: 'Bearer ExecCredential2' });
    });

    it('runs it again when its credential expires', async () => {
      const clock = new VirtualClock();
      await open(counting('2030-01-07T12:15:00Z'), {}, clock);
      expect(await get()).to.include({ authorization: 'Bearer ExecCredential1' });
      await clock.advance(15 * 60_000);
      expect(await get()).to.include({ authorization: 'Bearer ExecCredential2' });
    });

    it('tries it again when it fails once in the middle of a run', async () => {
      await open(
        plugin(`fs.appendFileSync(process.env.FILE, 'x');
        if (fs.readFileSync(process.env.FILE).length === 2) process.exit(1);
        console.log('{"status":{"token":"abc","expirationTimestamp":"2001-01-01T00:00:00Z"}}')`),
      );
      const metadata = { name: 'kube-system', uid: 'u' };
      answer = (_, response) =>
        response.end(JSON.stringify({ apiVersion: 'v1', kind: 'Namespace', metadata }));
      expect(await createCluster({ transport, clock: systemClock }).identity()).to.equal('u');
      expect(await readFile(join(dir, 'plugin'), 'utf8')).to.equal('xxx');
    });

    it('does not run it beside a token', async () => {
      await open({ ...counting(), token: 'abc' });
      expect(await get()).to.include({ authorization: 'Bearer abc' });
      expect(existsSync(join(dir, 'plugin'))).to.equal(false);
    });

    it('shows its prompt while it waits', async () => {
      const opened = open(
        plugin(`process.stderr.write('Enter the code AB12: ');
        const poll = setInterval(() => fs.existsSync(process.env.FILE) &&
          (clearInterval(poll), console.log('{"status":{"token":"abc"}}')), 10)`),
      );
      await waitFor('the prompt', () => said === 'Enter the code AB12: ');
      await writeFile(join(dir, 'plugin'), '');
      await opened;
      expect(await get()).to.include({ authorization: 'Bearer abc' });
    });

    it('does not wait for a browser that it left running', async () => {
      await open(
        plugin(`const browser = child_process.spawn(process.execPath,
          ['-e', 'setTimeout(() => {}, 90000)'], { stdio: 'inherit' });
        browser.unref();
        console.log(JSON.stringify({ status: { token: String(browser.pid) } }))`),
      );
      const pid = Number((await get()).authorization.replace('Bearer ', ''));
      expect(process.kill(pid), 'the browser still ran').to.equal(true);
    });

    it('kills one that hangs and ignores SIGTERM', async () => {
      const clock = new VirtualClock();
      const file = join(dir, 'plugin');
      const hanging = plugin(`process.on('SIGTERM', () => {}); setTimeout(() => {}, 60000);
        fs.writeFileSync(process.env.FILE, String(process.pid))`);
      const opened = refusal(open(hanging, {}, clock), 'api-unauthorized');
      await waitFor('the plugin', async () => existsSync(file) && (await readFile(file, 'utf8')));
      expect((await clock.run(opened)).message).to.include('gave no answer in 1m');
      const pid = Number(await readFile(file, 'utf8'));
      await waitFor('the plugin to end', () => !isRunning(pid), 20_000);
    });

    for (const [cause, user] of [
      ['failed: log in first', () => plugin('console.error("log in first"); process.exit(1)')],
      ['failed: it ended with 3', () => plugin('process.exit(3)')],
      ['printed no credential', () => plugin('console.log("planted")')],
      ['is not installed', () => ({ exec: { command: './no-such-plugin' } })],
    ] as const) {
      it(`says that it ${cause}`, async () => {
        const { message } = await refusal(open(user()), 'api-unauthorized');
        expect(message).to.include(cause).and.not.include('planted');
      });
    }
  });
});

function isRunning(pid: number) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

import { once } from 'node:events';
import { lstat, mkdtemp, readFile, rm, stat, symlink, writeFile } from 'node:fs/promises';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect } from 'chai';
import { openTransport } from '../../../src/kubernetes/transport.js';
import type { ApiTransport } from '../../../src/kubernetes/types.js';
import { IdentityProvider, idToken, subjectOf } from '../../harness/sim/identity-provider.js';
import { VirtualClock } from '../../harness/sim/virtual-clock.js';
import { NEVER, refusal } from '../../harness/support/cluster.js';

const EXPIRED = idToken('old', new Date(0));
const LIFETIME_MS = 600_000;

describe('an OIDC auth-provider', () => {
  let dir: string;
  let path: string;
  let server: Server;
  let clock: VirtualClock;
  let provider: IdentityProvider;
  let providerIsDown: boolean;
  let revoked: string;
  let said: string;
  const opened: ApiTransport[] = [];

  beforeEach(async () => {
    dir = await mkdtemp(join(tmpdir(), 'wproxy-oidc-'));
    clock = new VirtualClock();
    provider = new IdentityProvider(() => clock.date());
    [path, providerIsDown, revoked, said] = [join(dir, 'config'), false, '', ''];
    server = createServer((request, response) => {
      if (request.url?.startsWith('/idp')) {
        return providerIsDown ? response.writeHead(503).end() : provider.serve(request, response);
      }
      const subject = subjectOf(request.headers.authorization);
      return response.writeHead(subject === revoked ? 401 : 200).end(subject);
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    await writeFile(path, kubeconfig(EXPIRED, 'refresh-0'), { mode: 0o600 });
  });

  afterEach(async () => {
    for (const transport of opened.splice(0)) transport.close();
    server.close().closeAllConnections();
    await rm(dir, { recursive: true });
  });

  function kubeconfig(token: string, refreshToken: string) {
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    return `# Kept by hand.
current-context: test
contexts: [ { name: test, context: { cluster: test, user: me } } ]
clusters: [ { name: test, cluster: { server: "${url}", insecure-skip-tls-verify: yes } } ]
users:
  - name: me
    user:
      auth-provider:
        name: oidc
        config:
          idp-issuer-url: ${url}/idp/
          client-id: cli
          client-secret: s/cret
          id-token: ${token}
          refresh-token: ${refreshToken}
`;
  }

  /** Returns a call that tells who the API server took us for. */
  async function open(file = path) {
    const terminal = { canAsk: false, interject: (text: string) => void (said += text) };
    const transport = await openTransport({ kubeconfig: file, env: {}, clock, terminal });
    opened.push(transport);
    return async () => (await transport.send({ method: 'GET', path: '/api' }, NEVER)).body;
  }

  for (const place of ['header', 'form'] as const) {
    it(`is refreshed at the start and in mid-run, with the client in the ${place}`, async () => {
      provider.clientIn = place;
      const who = await open();
      expect([await who(), await who()]).to.deep.equal(['login-1', 'login-1']);
      await clock.advance(LIFETIME_MS);
      expect(await Promise.all([who(), who()])).to.deep.equal(['login-2', 'login-2']);
    });
  }

  it('is refreshed once when the server refuses several requests', async () => {
    const who = await open();
    revoked = 'login-1';
    expect(await Promise.all([who(), who(), who()])).to.deep.equal(Array(3).fill('login-2'));
  });

  it('stores the new tokens, and changes nothing else about the file', async () => {
    const link = join(dir, 'link');
    await symlink(path, link);
    await open(link);
    const token = idToken('login-1', new Date(clock.date().getTime() + LIFETIME_MS));
    expect(await readFile(path, 'utf8')).to.equal(kubeconfig(token, 'refresh-1'));
    expect((await stat(path)).mode & 0o777).to.equal(0o600);
    expect((await lstat(link)).isSymbolicLink()).to.equal(true);
  });

  it('takes over a login that someone else refreshed', async () => {
    const [first, second] = await Promise.all([open(), open()]);
    await clock.advance(LIFETIME_MS);
    expect([await second(), await first()]).to.deep.equal(['login-2', 'login-2']);
  });

  it('warns and goes on when the tokens cannot be stored', async () => {
    const who = await open();
    await rm(path);
    for (const expected of ['login-2', 'login-3']) {
      await clock.advance(LIFETIME_MS);
      expect(await who()).to.equal(expected);
    }
    expect(said).to.include('is not saved').and.not.include('refresh-');
  });

  it('calls an outage of the provider passing, and recovers', async () => {
    const who = await open();
    await clock.advance(LIFETIME_MS);
    providerIsDown = true;
    await refusal(who(), 'api-unavailable');
    providerIsDown = false;
    expect(await who()).to.equal('login-2');
  });

  for (const [refreshToken, cause] of [
    ['planted', 'invalid_grant'],
    ['', 'no refresh-token'],
  ]) {
    it(`asks for a new login after ${cause}`, async () => {
      await writeFile(path, kubeconfig(EXPIRED, refreshToken));
      const { message, hint } = await refusal(open(), 'api-unauthorized');
      expect(message).to.include(cause).and.not.include('planted');
      expect(hint).to.include('Log in again');
    });
  }
});

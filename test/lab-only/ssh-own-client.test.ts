import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect } from 'chai';
import type { ClusterNode } from '../../src/kubernetes/types.js';
import { createDialer } from '../../src/ssh/dialer.js';
import { resolveTargets } from '../../src/ssh/targets.js';
import type { SshRequest } from '../../src/ssh/types.js';
import { NodeKey } from '../../src/state/node-keys.js';
import { Secret } from '../../src/support/secret.js';
import { useFleet } from '../harness/fleet/mocha.js';
import { waitFor } from '../harness/fleet/wait.js';
import { ACCOUNT, PASSWORD, useOpenSsh } from '../harness/lab/openssh.js';
import { editInventory, wproxy } from '../harness/support/cli.js';
import { failureOf } from '../harness/support/failures.js';
import { expectExit, ONLY_WIN_1 } from '../harness/support/scenes.js';
import { never, SAVED_AS } from '../unit/ssh/fixtures.js';

describe("the user's own ssh", () => {
  const { box, run, startSshd } = useOpenSsh();
  const publicKey = (name: string) => readFileSync(box.path(`${name}.pub`), 'utf8');
  const byPassword = ['AuthenticationMethods password', 'PermitRootLogin yes'];
  const temporary = tmpdir();
  afterEach(() => (process.env.TMPDIR = temporary));

  async function targetOf(port: number, more: Partial<SshRequest> = {}) {
    const login = { address: '127.0.0.1', port, user: ACCOUNT, privateKey: box.path('id') };
    const { targets } = await resolveTargets([
      {
        ...login,
        client: 'openssh',
        hostKeyChecking: 'accept-new',
        connectTimeoutMs: 50_000,
        ...more,
      },
    ]);
    return targets[0];
  }
  const codeOf = async (...args: Parameters<typeof box.logIn>) =>
    (await failureOf(box.logIn(...args))).code;

  it('checks host keys, whatever the configuration says', async () => {
    const { port, logins } = await startSshd();
    box.write('.ssh/config', 'StrictHostKeyChecking no\nNoHostAuthenticationForLocalhost yes');
    const target = await targetOf(port, { hostKeyChecking: 'strict' });
    const right = `[127.0.0.1]:${port} ${publicKey('host_ed25519')}`;
    const listings = {
      unknown: '',
      changed: `[127.0.0.1]:${port} ${publicKey('id')}`,
      revoked: `${right}@revoked * ${publicKey('host_ed25519')}`,
    };
    for (const [verdict, text] of Object.entries(listings)) {
      box.write('.ssh/known_hosts', SAVED_AS['UTF-16 with CRLF'](text));
      expect(await codeOf(target)).to.equal(`ssh-host-key-${verdict}`);
    }
    expect(logins()).to.equal(0);
    box.write('.ssh/known_hosts', SAVED_AS['UTF-16 with CRLF'](right));
    await box.logIn(target);
  });

  it("holds a host to its Node's key", async () => {
    const [same, other] = [await startSshd(), await startSshd(`HostKey ${box.path('id')}`)];
    const pin = new NodeKey({ name: 'a', uid: 'a', annotations: {} } as ClusterNode, null);
    const perNode = { hostKeyChecking: 'per-node', pin } as const;
    await box.logIn({ ...(await targetOf(same.port)), ...perNode });
    const stranger = { ...(await targetOf(other.port)), ...perNode };
    expect([await codeOf(stranger), other.logins()]).to.eql(['ssh-host-key-changed', 0]);
  });

  it('records the key before a password, and sends a stale one three times', async () => {
    const { port, log } = await startSshd(...byPassword, 'MaxStartups 100');
    const dialer = createDialer({ env: {}, readOnly: true });
    const target = await targetOf(port, { password: new Secret(`${PASSWORD}!`) });
    const codes = await Promise.all(Array.from({ length: 6 }, () => codeOf(target, dialer)));
    expect(codes).to.eql(Array(6).fill('ssh-auth-failed'));
    expect(log().match(/Failed (password|none)/g)).to.have.length(3);
    expect(readFileSync(box.path('.ssh/known_hosts'), 'utf8')).to.include(`:${port} `);
  });

  it("never gives a jump host the nodes' password", async () => {
    const [jump, node] = [await startSshd(...byPassword), await startSshd(...byPassword)];
    const proxyJump = `${ACCOUNT}@127.0.0.1:${jump.port}`;
    const target = await targetOf(node.port, { proxyJump, password: new Secret(PASSWORD) });
    expect(await codeOf(target)).to.equal('ssh-auth-failed');
    expect(jump.log()).not.to.include('password');
  });

  it('logs in once for several commands, and leaves nothing behind', async () => {
    const { port, logins, log } = await startSshd();
    box.write(
      '.ssh/config',
      'RemoteCommand x\nRequestTTY force\nControlMaster auto\nLogLevel QUIET',
    );
    box.write('tmp/kept', '');
    process.env.TMPDIR = box.path('tmp');
    const session = await box.dialer().connect(await targetOf(port), never());
    expect(readdirSync(box.path('tmp'))).to.have.length(2);
    for (const text of ['one\n~.\n', 'x'.repeat(500_000)]) {
      expect(await session.exec('x', text, never())).to.eql({
        stdout: text,
        stderr: '',
        exitCode: 0,
      });
    }
    session.close();
    const isClean = () => readdirSync(box.path('tmp')).length === 1 && /Disconnected/.test(log());
    await waitFor('the end of the session', isClean, 20_000);
    expect(logins()).to.equal(1);
  });

  it('leaves nothing behind of a jump host whose connection has ended', async () => {
    const [jump, node] = [await startSshd(), await startSshd()];
    box.write('tmp/kept', '');
    process.env.TMPDIR = box.path('tmp');
    const folders = () => readdirSync(box.path('tmp')).filter((name) => name !== 'kept');
    const target = await targetOf(node.port, { proxyJump: `${ACCOUNT}@127.0.0.1:${jump.port}` });
    const dialer = box.dialer();
    await box.logIn(target, dialer);
    await waitFor("the end of the node's session", () => folders().length === 1, 20_000);
    const control = box.path(`tmp/${folders()[0]}/ssh`);
    run('ssh', ['-F', 'none', '-S', control, '-O', 'exit', 'shared']);
    await waitFor("the end of the jump host's", () => !existsSync(control), 20_000);
    await box.logIn(target, dialer);
    dialer.close();
    await waitFor('no folder to be left', () => folders().length === 0, 10_000);
  });

  it('takes a host that is down for unreachable, though ssh warns of an old option', async () => {
    box.write('.ssh/config', 'RSAAuthentication yes');
    const { port } = await box.listen((socket) => socket.destroy());
    const target = await targetOf(port, { hostKeyChecking: 'strict' });
    expect(await codeOf(target)).to.equal('ssh-unreachable');
  });

  it('keeps to deadlines and to the limit on output', async () => {
    const silent = await box.listen((socket) => socket.resume());
    const strict = await targetOf(silent.port, { hostKeyChecking: 'strict' });
    const late = await box.dialer().connect(strict, AbortSignal.timeout(1000)).catch(String);
    expect(late).to.include('TimeoutError');
    await waitFor('ssh to end', () => silent.sockets.size === 0, 20_000);
    const running = async (command: string) =>
      box
        .dialer()
        .connect(await targetOf((await startSshd(`ForceCommand ${command}`)).port), never());
    const hung = (await running('sleep 5')).exec('x', '', AbortSignal.timeout(200));
    expect(await hung.catch(String)).to.include('TimeoutError');
    const flood = (await running('yes')).exec('x', '', never());
    expect((await failureOf(flood)).code).to.equal('ssh-output-too-large');
  });

  for (const client of ['auto', 'openssh'] as const) {
    it(`waits for an sshd that is at MaxStartups, as the client ${client}`, async () => {
      const { port, log } = await startSshd('MaxStartups 1');
      const knownHosts = box.write('hosts', `* ${publicKey('host_ed25519')}`);
      const idle = connect(port, '127.0.0.1');
      await new Promise((resolve) => idle.once('data', resolve));
      const hurried = await targetOf(port, { client, knownHosts, connectTimeoutMs: 1 });
      expect((await failureOf(box.logIn(hurried))).message).to.match(/MaxStartups|Not allowed/);
      setTimeout(() => idle.destroy(), 1000);
      await box.logIn({ ...hurried, connectTimeoutMs: 50_000 });
      expect(log()).to.include('MaxStartups');
    });
  }

  it('gives no name to a shell as code', async () => {
    box.write('.ssh/config', 'Match exec "echo %r"\nPort 2');
    const user = `a$(touch ${box.path('ran')})`;
    expect(await codeOf(await targetOf((await startSshd()).port, { user }))).to.equal(
      'ssh-client-failed',
    );
    expect(existsSync(box.path('ran'))).to.equal(false);
  });

  it('is named if it is missing, and not missed where a plain key logs in', async () => {
    const { port } = await startSshd();
    const withoutSsh = box.dialer({ PATH: box.path('empty') });
    expect(await codeOf(await targetOf(port), withoutSsh)).to.equal('ssh-client-failed');
    box.write('.ssh/config', 'GSSAPIAuthentication yes');
    await box.logIn(await targetOf(port, { client: 'auto' }), withoutSsh);
  });

  it('is used for algorithms that the built-in client lacks', async () => {
    const { port } = await startSshd('KexAlgorithms sntrup761x25519-sha512@openssh.com');
    const knownHosts = box.write('hosts', run('ssh-keyscan', ['-p', String(port), '127.0.0.1']));
    await box.logIn(await targetOf(port, { client: 'auto', knownHosts }));
  });
});

describe('a node behind ssh.client: openssh', () => {
  const fleet = useFleet();

  it('is changed, restarted and verified', async () => {
    await editInventory(fleet(), { 'ssh.client': 'openssh' });
    expectExit(await wproxy(fleet(), ['diff', ...ONLY_WIN_1]), 2);
    expectExit(await wproxy(fleet(), ['sync', ...ONLY_WIN_1]), 0);
    expect(await fleet().host('win-1').serviceEnvironment('kubelet')).to.have.property(
      'HTTP_PROXY',
    );
    const withoutSsh = { PATH: join(fleet().dir, 'empty') };
    const { stdout } = await wproxy(fleet(), ['diff', ...ONLY_WIN_1], withoutSsh);
    expect(stdout).to.include("OpenSSH's ssh");
  }).timeout(400_000);
});

import { readFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { expect } from 'chai';
import { HostKeys } from '../../src/ssh/host-keys.js';
import { resolveTargets } from '../../src/ssh/targets.js';
import type { SshRequest, SshTarget } from '../../src/ssh/types.js';
import { Secret } from '../../src/support/secret.js';
import { bootstrapCommand, decodeReply, encodeCall } from '../../src/windows/wire.js';
import { useOpenSsh } from '../harness/lab/openssh.js';
import { failureOf } from '../harness/support/failures.js';
import { never } from '../unit/ssh/fixtures.js';

describe('SSH against OpenSSH', () => {
  const { box, run, newKey, authorize, startSshd, startAgent } = useOpenSsh();
  const user = userInfo().username;

  async function targetOf(request: Partial<SshRequest>): Promise<SshTarget> {
    const defaults = { address: '127.0.0.1', user, privateKey: box.path('id') };
    const { targets } = await resolveTargets([
      { ...defaults, hostKeyChecking: 'accept-new', connectTimeoutMs: 50_000, ...request },
    ]);
    return targets[0];
  }

  it('reaches 30 sessions through a chain from ~/.ssh/config, with one login a hop', async () => {
    const outer = await startSshd('MaxStartups 1');
    const inner = await startSshd('MaxStartups 1');
    const node = await startSshd('MaxStartups 100');
    box.write(
      '.ssh/config',
      `Host win-1\nPort ${node.port}\nProxyJump outer,inner\nHost outer\nPort ${outer.port}\n` +
        `Host inner\nPort ${inner.port}\nHost *\nHostName 127.0.0.1\n`,
    );
    const target = await targetOf({ address: 'win-1' });
    const dialer = box.dialer();
    await Promise.all(Array.from({ length: 30 }, () => box.logIn(target, dialer)));
    expect([outer, inner, node].map((sshd) => sshd.logins())).to.deep.equal([1, 1, 30]);
  });

  it('stays under MaxStartups when every node brings its own key to the jump host', async () => {
    const [jump, node] = [await startSshd('MaxStartups 10'), await startSshd('MaxStartups 100')];
    const dialer = box.dialer();
    const logIn = async (_: unknown, n: number) => {
      const privateKey = box.write(`id.${n}`, readFileSync(box.path('id')));
      const proxyJump = `127.0.0.1:${jump.port}`;
      await box.logIn(await targetOf({ port: node.port, privateKey, proxyJump }), dialer);
    };
    await Promise.all(Array.from({ length: 25 }, logIn));
    expect(node.logins()).to.equal(25);
  });

  it('tells a jump host that forbids forwarding from a node that is down', async () => {
    const [open, shut] = [await startSshd(), await startSshd('AllowTcpForwarding no')];
    const { port } = await box.listen((socket) => socket.resetAndDestroy());
    const codeThrough = async (jump: { port: number }) => {
      const target = await targetOf({ port, proxyJump: `127.0.0.1:${jump.port}` });
      return (await failureOf(box.dialer().connect(target, never()))).code;
    };
    expect(await codeThrough(open)).to.equal('ssh-unreachable');
    expect(await codeThrough(shut)).to.equal('ssh-jump-refused');
  });

  it("trusts what ssh-keygen hashed, though it is not the host's best key", async () => {
    const { port } = await startSshd();
    const scanned = run('ssh-keyscan', ['-t', 'ecdsa', '-p', String(port), '127.0.0.1']);
    const knownHosts = box.write('hosts', scanned);
    run('ssh-keygen', ['-H', '-f', knownHosts]);
    expect(readFileSync(knownHosts, 'utf8')).to.match(/^\|1\|/);
    await box.logIn(await targetOf({ port, knownHosts, hostKeyChecking: 'strict' }));
  });

  it('records new keys so that ssh-keygen finds them', async () => {
    const { port } = await startSshd();
    await box.logIn(await targetOf({ port }));
    const args = ['-F', `[127.0.0.1]:${port}`, '-f', box.path('.ssh/known_hosts')];
    const key = readFileSync(box.path('host_ed25519.pub'), 'utf8').split(' ')[1];
    expect(run('ssh-keygen', args)).to.include(key);
  });

  it('logs in with encrypted keys of each type, from files and from ssh-agent', async () => {
    const { port } = await startSshd();
    const env = await startAgent();
    for (const [type, format] of [['ed25519'], ['ecdsa'], ['rsa', 'PEM']]) {
      const privateKey = newKey(type, '-t', type);
      authorize(privateKey);
      run('ssh-add', [privateKey], env);
      const encrypt = ['-p', '-P', '', '-N', 'passphrase', '-f', privateKey];
      run('ssh-keygen', format ? [...encrypt, '-m', format] : encrypt);
      await box.logIn(await targetOf({ port, privateKey, passphrase: new Secret('passphrase') }));
      await box.logIn(await targetOf({ port, privateKey }), box.dialer(env));
    }
  });

  it('uses the agent that IdentityAgent names, and none where it says none', async () => {
    const { port } = await startSshd();
    const env = await startAgent();
    run('ssh-add', [box.path('id')], env);
    box.write('.ssh/config', 'IdentityAgent ~/agent');
    await box.logIn(await targetOf({ port, privateKey: undefined }));
    box.write('.ssh/config', 'IdentityAgent none');
    const login = box.logIn(await targetOf({ port, privateKey: undefined }), box.dialer(env));
    expect((await failureOf(login)).code).to.equal('ssh-auth-failed');
  });

  it('goes through the jump host of a ProxyCommand', async () => {
    const [jump, node] = [await startSshd(), await startSshd()];
    const command = `ssh -q -W %h:%p -p ${jump.port} 127.0.0.1`;
    box.write('.ssh/config', `Host win-1\nHostName 127.0.0.1\nProxyCommand ${command}`);
    await box.logIn(await targetOf({ address: 'win-1', port: node.port }));
    expect([jump.logins(), node.logins()]).to.deep.equal([1, 1]);
  });

  it('runs "ssh HOST nc" itself if the jump host forbids forwarding', async () => {
    const node = await startSshd();
    const netcat = `process.stdin.pipe(require('net').connect(${node.port}, '127.0.0.1')).pipe(process.stdout)`;
    const jump = await startSshd(
      'AllowTcpForwarding no',
      `ForceCommand ${process.execPath} ${box.write('nc.cjs', netcat)}`,
    );
    const login = `-F none -i ${box.path('id')} -oUserKnownHostsFile=${box.path('.ssh/known_hosts')}`;
    const command = `ssh ${login} -p ${jump.port} 127.0.0.1 nc %h %p`;
    box.write('.ssh/config', `Host win-1\nHostName 127.0.0.1\nProxyCommand ${command}`);
    await box.logIn(await targetOf({ address: 'win-1', port: node.port }));
  });

  it('refuses a host key that a revocation list of ssh-keygen holds, in each form', async () => {
    const { port } = await startSshd();
    box.write('.ssh/config', 'RevokedHostKeys ~/krl');
    const revoke = (form: string, name: string) => {
      const spec = box.write('spec', `${form}: ${readFileSync(box.path(`${name}.pub`), 'utf8')}`);
      run('ssh-keygen', ['-k', '-f', box.path('krl'), spec]);
    };
    const logIn = async () => box.logIn(await targetOf({ port }));
    for (const form of ['key', 'sha1', 'sha256']) {
      revoke(form, 'id');
      await logIn();
      revoke(form, 'host_ed25519');
      expect((await failureOf(logIn())).code, form).to.equal('ssh-host-key-revoked');
    }
    box.write('krl', readFileSync(box.path('krl')).subarray(0, -1));
    expect((await failureOf(logIn())).message).to.include('the revocation list is damaged');
  });

  it('leaves known_hosts whole when there is room for only half a line', async () => {
    const before = '# the nodes\n';
    const knownHosts = box.write('hosts', before);
    const { verify } = await new HostKeys(true).checkFor(await targetOf({ knownHosts }));
    const key = readFileSync(box.path('host_ed25519.pub'), 'utf8').split(' ')[1];
    const limitFiles = (bytes: number | string) =>
      run('prlimit', [`--pid=${process.pid}`, `--fsize=${bytes}:`]);
    // The limit raises this signal, at which signal-exit, once loaded, ends the whole test run.
    process.on('SIGXFSZ', () => undefined);
    const error = await failureOf(() => {
      limitFiles(before.length + 40);
      try {
        verify(key);
      } finally {
        limitFiles('unlimited');
      }
    });
    expect(error.message).to.include('Cannot record the host key').and.include('no space');
    expect(readFileSync(knownHosts, 'utf8')).to.equal(before);
  });

  it('names ForceCommand when sshd starts a shell', async () => {
    const { port } = await startSshd('ForceCommand sh');
    const session = await box.dialer().connect(await targetOf({ port }), never());
    const request = encodeCall('observe', {
      services: [],
      wrappers: '',
      ignored: '',
      shutdownPolicy: null,
    });
    const output = await session.exec(bootstrapCommand(), request, never());
    session.close();
    expect((await failureOf(() => decodeReply('observe', output))).message).to.include(
      'ForceCommand',
    );
  });

  it('reports too many attempts as a refused login', async () => {
    const { port } = await startSshd('MaxAuthTries 1');
    const target = await targetOf({ port, privateKey: newKey('other', '-t', 'ed25519') });
    const error = await failureOf(box.logIn(target));
    expect(error.code).to.equal('ssh-auth-failed');
    expect(error.message).to.include('Too many authentication failures');
  });
});

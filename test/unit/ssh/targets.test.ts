import { userInfo } from 'node:os';
import { expect } from 'chai';
import sinon from 'sinon';
import { resolveTargets } from '../../../src/ssh/targets.js';
import type { SshRequest, SshTarget } from '../../../src/ssh/types.js';
import { Secret } from '../../../src/support/secret.js';
import { failureOf } from '../../harness/support/failures.js';
import { SAVED_AS, useSandbox } from './fixtures.js';

describe('resolveTargets', () => {
  const box = useSandbox();
  const request = (more: Partial<SshRequest> = {}) => ({
    address: 'win-1',
    connectTimeoutMs: 1000,
    ...more,
  });
  const route = ({ user, address, port, jump }: SshTarget): string =>
    `${user}@${address}:${port}${jump ? ` via ${route(jump)}` : ''}`;

  async function resolve(config: string | Buffer, more?: Partial<SshRequest>) {
    box.write('.ssh/config', config);
    const { targets, warnings } = await resolveTargets([request(more)]);
    return { target: targets[0], warnings };
  }

  it('falls back on the defaults, and on those default keys that exist', async () => {
    const key = box.write('.ssh/id_rsa', '');
    box.write('.ssh/config/a-folder-is-no-file', '');
    const { targets, warnings } = await resolveTargets([request()]);
    expect(route(targets[0])).to.equal('Administrator@win-1:22');
    expect(targets[0]).to.deep.include({
      privateKeys: [key],
      knownHosts: [box.path('.ssh/known_hosts')],
      hostKeyChecking: 'strict',
    });
    expect(warnings).to.deep.equal([]);
  });

  const routes: [string, string, string][] = [
    ['the first value', 'Host win-?\nport=2\nHost *\nPort 3\nUser b # c', 'b@win-1:2'],
    ['letter case in Host', 'Host WIN-1 WIN-*\nPort 2', 'Administrator@win-1:22'],
    ['letter case in Match', 'User b\nMatch user B\nPort 3\nMatch host WIN-1\nPort 2', 'b@win-1:2'],
    ['escaped spaces and a # in a word', 'User a\\ b#c #d', 'a b#c@win-1:22'],
    [
      'Match final, and Host lines in its pass',
      'Match final host *.example\nPort 2\nHost x.example\nUser c\nHost win-1\nHostName X.example',
      'c@x.example:2',
    ],
    ['Match canonical with no final pass', 'Match canonical\nPort 2', 'Administrator@win-1:22'],
    ['negation', 'Host win-* !win-1\nPort 2', 'Administrator@win-1:22'],
    ['HostName tokens', 'Host a win-1\nHostname %h.example', 'Administrator@win-1.example:22'],
    ['domain accounts', 'User "CORP\\\\a b"', 'CORP\\a b@win-1:22'],
    ['Match host', 'HostName x.example\nMatch host *.example !user b\nUser c', 'c@x.example:22'],
    ['Match as it stood', 'Match host win-1\nHostName x\nInclude no\nUser c', 'c@x:22'],
    ['options it has no use for', 'LocalCommand "open\nCompression\nUser c', 'c@win-1:22'],
    [
      'a jump host in any script',
      'User c\nHost win-1\nProxyJump bücher.example',
      'c@win-1:22 via c@bücher.example:22',
    ],
    [
      'chains of jump hosts',
      'Host win-1\nProxyJump a,ssh://u@[fd00::1]:2\nHost a\nHostName a.example\nProxyJump z:3\nHost *\nUser c',
      'c@win-1:22 via u@fd00::1:2 via c@a.example:22 via c@z:3',
    ],
  ];
  for (const [what, config, expected] of routes) {
    it(`understands ${what}`, async () => {
      expect(route((await resolve(config)).target)).to.equal(expected);
    });
  }

  const commands = {
    'ssh -W %h:%p gate': 'c@gate.example:22',
    'exec /usr/bin/ssh -qW "[%h]:%p" -p2 %r-ops@gate 2>/dev/null': 'c-ops@gate.example:2',
    'C:\\OpenSSH\\ssh.exe gate -l ops -o Port=2 -W win-1:22': 'ops@gate.example:2',
    'ssh -l first second@gate nc %h %p': 'first@gate.example:22',
    'ssh -F /dev/null -W %h:%p ops@gate': 'ops@gate:22',
    'ssh -J outer -W %h:%p gate': 'c@gate.example:22 via c@outer:22',
    'ssh -o "ProxyCommand ssh -W %%h:%%p outer" -W %h:%p gate': 'c@gate.example:22 via c@outer:22',
  };
  const behind = (command: string) =>
    resolve(`User c\nHost gate\nHostName gate.example\nHost win-*\nProxyCommand ${command}`);
  for (const [command, jump] of Object.entries(commands)) {
    it(`takes ProxyCommand ${command} for a jump host`, async () => {
      const { target, warnings } = await behind(command);
      expect([route(target), warnings]).to.eql([`c@win-1:22 via ${jump}`, []]);
    });
  }

  for (const command of ['nc -x gate %h %p', 'ssh -W other:22 gate', 'ssh -W %h:%p $(cat gate)']) {
    it(`takes ProxyCommand ${command} for a program to run`, async () => {
      const { target, warnings } = await behind(command);
      expect(route(target)).to.equal('c@win-1:22');
      expect([target.proxyCommand?.command, warnings]).to.eql([command, []]);
    });
  }

  it("gives a ProxyCommand's key to the jump host, and keeps its known_hosts", async () => {
    const { target } = await behind(
      'ssh -i $HOME/key -o UserKnownHostsFile=/dev/null -W %h:%p gate',
    );
    expect(target.jump).to.deep.include({
      privateKeys: [box.path('key')],
      knownHosts: [box.path('.ssh/known_hosts')],
    });
  });

  it('reads the agent, the revoked keys and the global known_hosts', async () => {
    const config = 'IdentityAgent ~/%n\nRevokedHostKeys ~/revoked\nGlobalKnownHostsFile ~/a ~/b';
    expect((await resolve(config)).target).to.deep.include({
      agent: box.path('win-1'),
      revokedHostKeys: box.path('revoked'),
      globalKnownHosts: [box.path('a'), box.path('b')],
    });
    const agents = { none: null, SSH_AUTH_SOCK: undefined, $HOME: box.path(''), $NOT_SET: null };
    for (const [typed, agent] of Object.entries(agents)) {
      expect((await resolve(`IdentityAgent ${typed}`)).target.agent, typed).to.equal(agent);
    }
  });

  it('follows a ProxyCommand to an IPv6 address', async () => {
    const { target } = await resolve(
      'User c\nHost win-1\nHostName fd00::1\nProxyCommand ssh -W %h:%p a',
    );
    expect(route(target)).to.equal('c@fd00::1:22 via c@a:22');
  });

  it('follows Include through a set of characters', async () => {
    box.write('.ssh/a.conf', 'Port 2');
    box.write('.ssh/b.conf', 'Port 3\nUser b');
    box.write('.ssh/c.conf', 'HostName wrong');
    expect(route((await resolve('Include [ab].conf')).target)).to.equal('b@win-1:2');
  });

  for (const [format, save] of Object.entries(SAVED_AS)) {
    it(`reads a configuration saved as ${format}`, async () => {
      const { target } = await resolve(save('Host win-1\nUser b\nPort 2\n'));
      expect(route(target)).to.equal('b@win-1:2');
    });
  }

  const everything =
    'User b\nPort 2\nIdentitiesOnly yes\nIdentityFile ~/%r-%n\nIdentityFile "%d/100%% b"\n' +
    'UserKnownHostsFile ~/%p ~/second\nHost win-1\nProxyJump a';

  it('expands ~ and tokens in paths', async () => {
    expect((await resolve(everything)).target).to.deep.include({
      identitiesOnly: true,
      privateKeys: [box.path('b-win-1'), box.path('100% b')],
      knownHosts: [box.path('2'), box.path('second')],
    });
  });

  it('lets the request win', async () => {
    const own = { user: 'c', port: 3, privateKey: 'key', knownHosts: 'hosts', proxyJump: 'none' };
    const { target } = await resolve(everything, own);
    expect(route(target)).to.equal('c@win-1:3');
    expect(target).to.deep.include({ privateKeys: ['key'], knownHosts: ['hosts'] });
  });

  it('reads no configuration when told so, and misses one that is named', async () => {
    expect((await resolve('Port 2', { config: null })).target.port).to.equal(22);
    expect((await failureOf(resolve('', { config: box.path('no') }))).code).to.equal(
      'file-missing',
    );
  });

  it("gives a jump host the key, but neither the nodes' password nor their user", async () => {
    const password = new Secret('secret');
    const { target } = await resolve('', { password, user: 'c', privateKey: 'k', proxyJump: 'a' });
    expect(target.password).to.equal(password);
    expect(target.jump).to.deep.include({ user: userInfo().username, privateKeys: ['k'] });
    expect(target.jump).not.to.have.property('password');
  });

  it('follows Include through globs and nesting, under the Host line around it', async () => {
    box.write('.ssh/conf.d/2.conf', 'Port 3');
    box.write('.ssh/conf.d/1.conf', 'Include ~/nested\nHost other\nUser wrong');
    box.write('.ssh/conf.d/.hidden.conf', 'Port 4');
    box.write('nested', 'Port 2');
    box.write('elsewhere', 'Host *\nHostName wrong');
    const config = 'Include no/* c*.d/*.conf\nUser b\nHost other\nInclude ~/elsewhere';
    expect(route((await resolve(config)).target)).to.equal('b@win-1:2');
  });

  const refusals = [
    ['Include config', 'config:1: Include is nested'],
    ['\nPort 70000', 'config:2: Port is not a number'],
    ['Host\nUser b', 'config:1: Host has no value'],
    ['User "b', 'unclosed quote'],
    ['IdentityFile %z', 'no value for %z'],
    ['User: b', 'config:1: a colon follows User'],
    ['IdentityFile ~no-such-user/key', 'config:1: the user after ~'],
    ['ProxyJump 10.0.0.010', 'config:1: ProxyJump is not a list'],
    ['ProxyJump a', 'loop'],
    ['ProxyJump u:secret@a', 'config:1: ProxyJump is not a list'],
  ];
  for (const [config, message] of refusals) {
    it(`refuses ${JSON.stringify(config)}`, async () => {
      const error = await failureOf(resolve(config));
      expect(error.message).to.include(message).and.not.include('secret');
    });
  }

  it('warns of what only ssh can evaluate for this host, if there is no ssh', async () => {
    sinon.stub(process.env, 'PATH').value(box.path('empty'));
    const { target, warnings } = await resolve(
      'Match exec true\nPort 2\nMatch host other exec true\nPort 3\nHost win-1\nCanonicalizeHostName yes',
    ).finally(() => sinon.restore());
    expect(route(target)).to.equal('Administrator@win-1:22');
    expect(warnings.map((warning) => /config:(\d+)/.exec(warning)?.[1])).to.eql(['1', '6']);
  });

  it('keeps 10,000 hosts in order, and warns of each thing once', async () => {
    const ports = Array.from({ length: 10_000 }, (_, n) => n + 1);
    const blocks = ports.map((n) => `Host win-${n}\nPort ${n}\n`).join('');
    const config = box.write('config', `ProxyCommand x\nIdentityFile ~/key\n${blocks}`);
    const { targets, warnings } = await resolveTargets(
      ports.map((n) => request({ address: `win-${n}`, config })),
    );
    expect(targets.map(({ port }) => port)).to.deep.equal(ports);
    expect(warnings).to.eql([`Cannot find the SSH key ${box.path('key')}`]);
  });
});

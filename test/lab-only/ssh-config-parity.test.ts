import { execFileSync } from 'node:child_process';
import { userInfo } from 'node:os';
import { expect } from 'chai';
import fc from 'fast-check';
import { resolveTargets } from '../../src/ssh/targets.js';
import type { SshTarget } from '../../src/ssh/types.js';
import { installSystemPackages, withInstallLock } from '../harness/lab/install.js';
import { failureOf } from '../harness/support/failures.js';
import { useSandbox } from '../unit/ssh/fixtures.js';

const SEED = 22;
const CONFIGS = 120;
const HOSTS = ['win-1', 'win-2', 'WIN-1', 'win-1.nodes.example', '127.0.0.9'];
const { username: ME, homedir: MY_HOME } = userInfo();

const oneOf = (...values: string[]) => fc.constantFrom(...values);
const joined = (
  item: fc.Arbitrary<string>,
  separator: string,
  minLength: number,
  maxLength: number,
) => fc.array(item, { minLength, maxLength, size: 'max' }).map((items) => items.join(separator));
const inOrder = (...parts: fc.Arbitrary<string>[]) => fc.tuple(...parts).map((it) => it.join(''));

const line = (keyword: string, value: fc.Arbitrary<string>, comment = ' # a note') =>
  inOrder(
    oneOf('', '  ', '\t'),
    oneOf(keyword, keyword.toLowerCase(), keyword.toUpperCase()),
    oneOf(' ', ' ', '\t', '=', ' = '),
    value,
    oneOf('', '', ' ', '\r', comment),
  );

const pattern = oneOf(
  ...HOSTS,
  '*',
  'win-*',
  'win-?',
  'WIN-*',
  '!win-2',
  '*.example',
  '127.*',
  'gate',
);
const criterion = inOrder(
  oneOf('', '', '', '!'),
  fc.oneof(
    inOrder(oneOf('host ', 'Host ', 'host=', 'originalhost '), joined(pattern, ',', 1, 2)),
    oneOf('user ops', 'user OPS,a*', `localuser ${ME}`, 'localuser nobody'),
    oneOf('final', 'canonical'),
  ),
);
const path = oneOf(
  '/k/plain',
  '"/k/a b"',
  '/k/a\\ b',
  "'/k/it\\'s'",
  '/k/a#b',
  '/k/C:\\keys',
  '/k/"a "b',
  `~${ME}/k`,
  '~daemon/k',
);
const knownHosts = fc.oneof(path, oneOf('/k/%h-%p', '/k/%n.%r.%u', '/k/%k%%'));
const setting = fc.oneof(
  line('HostName', oneOf('%h.nodes.example', 'Win-1.Nodes.Example', 'win-2', '"127.0.0.9"')),
  line('User', oneOf('ops', 'OPS', 'a#b', 'CORP\\ops', 'CORP\\\\ops', '"a b"', 'a\\ b', 'a@corp')),
  line('Port', oneOf('2', '"2203"', '65535')),
  line('IdentityFile', path),
  line('IdentitiesOnly', oneOf('yes', 'No', 'true')),
  line('IdentityAgent', fc.oneof(knownHosts, oneOf('none', 'SSH_AUTH_SOCK'))),
  line('UserKnownHostsFile', joined(knownHosts, ' ', 1, 2)),
  line('GlobalKnownHostsFile', joined(path, ' ', 1, 2)),
  line('RevokedHostKeys', path),
  line('HostKeyAlias', oneOf('alias', 'other')),
  line('ProxyJump', oneOf('gate', 'ops@gate:2', 'ssh://ops@gate:2', 'outer,gate', 'none'), ''),
  line('ProxyCommand', oneOf('ssh -W %h:%p gate', 'ssh -qp2 ops@gate -W %h:%p', 'none'), ''),
  oneOf('', '# Port 9', 'Compression yes', 'SendEnv A B'),
);
const block = fc.oneof(
  line('Host', joined(pattern, ' ', 1, 3)),
  line(
    'Match',
    fc.oneof(joined(criterion, ' ', 1, 2), joined(criterion, ' ', 1, 2), oneOf('all', 'final all')),
  ),
);
const include = line(
  'Include',
  oneOf('d/[ab].conf', 'd/[!a].conf', '~/.ssh/d/?.conf', '*/c.*', 'd/{a,b}.conf', 'no d/b.conf'),
);
const text = (item: fc.Arbitrary<string>, blocks: number) =>
  inOrder(
    joined(item, '\n', 0, 2),
    joined(inOrder(oneOf('\n'), block, oneOf('\n'), joined(item, '\n', 1, 4)), '', 1, blocks),
  );
const mistake = oneOf('Port 70000', 'User "open', 'HostName', 'IdentityFile ~no-such-user/k');
const files = fc.record({
  config: text(fc.oneof({ arbitrary: setting, weight: 6 }, include), 7),
  'd/a.conf': text(setting, 2),
  'd/b.conf': text(setting, 2),
  'd/c.conf': text(setting, 2),
});

describe('ssh_config, against ssh -G', () => {
  const box = useSandbox();
  before(function () {
    this.timeout(0);
    return withInstallLock(() => installSystemPackages({ 'openssh-client': '/usr/bin/ssh' }));
  });

  /** The first lines keep jump hosts from looping, and the last make both tools' defaults the same. */
  function save(generated: Record<string, string>): string {
    for (const [name, content] of Object.entries(generated)) box.write(`.ssh/${name}`, content);
    const first = 'Host gate outer\nProxyCommand none\nHost *\n';
    const last = `\nHost *\nUser ${ME}\nIdentityFile /k/last\nUserKnownHostsFile /k/hosts\n`;
    return box.write('.ssh/config', first + generated.config + last);
  }

  function bySsh(config: string, words: string[], depth = 0): object {
    expect(depth, 'jump hosts in a row').to.be.below(4);
    const env = { PATH: process.env.PATH, HOME: box.path('') };
    const output = execFileSync('ssh', ['-G', '-F', config, ...words], {
      env,
      stdio: 'pipe',
      timeout: 30_000,
      encoding: 'utf8',
    });
    // ssh -G leaves the ~ in some paths.
    const all = (key: string) =>
      [...output.matchAll(new RegExp(`^${key} (.*)`, 'gm'))].map(([, value]) =>
        value.replaceAll(`~${ME}`, MY_HOME).replaceAll('~daemon', '/usr/sbin'),
      );
    const [agent] = all('identityagent');
    const command = all('proxycommand')[0]?.split(' ').slice(1);
    const [last, ...nearer] = all('proxyjump')[0]?.split(',').reverse() ?? [];
    const jump = last ? [...nearer.flatMap((hop) => ['-J', hop]), `ssh://${last}`] : command;
    return {
      address: all('hostname')[0],
      port: Number(all('port')[0]),
      user: all('user')[0],
      privateKeys: [...new Set(all('identityfile'))],
      identitiesOnly: all('identitiesonly')[0] === 'yes',
      agent: agent === 'none' ? null : agent === 'SSH_AUTH_SOCK' ? undefined : agent,
      knownHosts: all('userknownhostsfile')[0],
      globalKnownHosts: all('globalknownhostsfile')[0],
      revokedHostKeys: all('revokedhostkeys')[0],
      hostKeyAlias: all('hostkeyalias')[0],
      jump:
        jump &&
        bySsh(
          config,
          jump.map((word) => word.replace('%h:%p', 'host:22')),
          depth + 1,
        ),
    };
  }

  function byWproxy(target: SshTarget): object {
    const { port, user, privateKeys, identitiesOnly, agent, revokedHostKeys, hostKeyAlias } =
      target;
    return {
      ...{ port, user, privateKeys, identitiesOnly, agent, revokedHostKeys, hostKeyAlias },
      address: target.address.toLowerCase(),
      knownHosts: target.knownHosts.join(' '),
      globalKnownHosts: target.globalKnownHosts?.join(' '),
      jump: target.jump && byWproxy(target.jump),
    };
  }

  const resolve = (config: string, addresses: string[]) =>
    resolveTargets(addresses.map((address) => ({ address, config, connectTimeoutMs: 1 })));

  it(`agrees on ${CONFIGS} generated configurations, and refuses none`, async () => {
    let jumps = 0;
    const agrees = async (generated: Record<string, string>, hosts: string[]) => {
      const config = save(generated);
      const { targets, warnings } = await resolve(config, hosts);
      expect(targets.map(byWproxy)).to.eql(hosts.map((host) => bySsh(config, [host])));
      expect(warnings.filter((warning) => !warning.startsWith('Cannot find'))).to.eql([]);
      jumps += targets.filter(({ jump }) => jump).length;
    };
    const hosts = fc.subarray(HOSTS, { minLength: 2, maxLength: 2 });
    await fc.assert(fc.asyncProperty(files, hosts, agrees), {
      seed: SEED,
      numRuns: CONFIGS,
      endOnFailure: true,
    });
    expect(jumps).to.be.above(CONFIGS / 5);
  }).timeout(300_000);

  it('names the line of a mistake, and agrees once that line is gone', async () => {
    for (const [generated, bad] of fc.sample(fc.tuple(files, mistake), {
      seed: SEED,
      numRuns: 12,
    })) {
      const config = save({ ...generated, config: `${bad}\n${generated.config}` });
      expect((await failureOf(resolve(config, ['win-1']))).message).to.include(`${config}:4: `);
      save(generated);
      expect(byWproxy((await resolve(config, ['win-1'])).targets[0])).to.eql(
        bySsh(config, ['win-1']),
      );
    }
  });
});

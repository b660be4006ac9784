import { spawnSync } from 'node:child_process';
import { chmodSync, readFileSync, rmSync } from 'node:fs';
import { expect } from 'chai';
import fc from 'fast-check';
import { resolveTargets } from '../../src/ssh/targets.js';
import { Secret } from '../../src/support/secret.js';
import { ACCOUNT, PASSWORD, useOpenSsh } from '../harness/lab/openssh.js';

const SEED = 1;
const SETUPS = 40;
const PASSPHRASE = 'open sesame';

const CHOICES = {
  key: ['ed25519', 'ecdsa', 'rsa PEM', 'rsa PKCS8', 'ecdsa PKCS8'],
  kept: ['file', 'locked file', 'agent', 'both', 'agent, named by .pub'],
  vouched: ['listed', 'listed', 'certificate', 'CertificateFile'],
  otherKeys: ['none', 'files', 'agent', 'both'],
  steps: [
    'publickey',
    'publickey,publickey',
    'publickey,password',
    'password,publickey',
    'password',
  ],
  maxAuthTries: [3, 4, 6],
  hostKey: ['listed', 'listed', 'hashed', 'alias', 'certificate', 'changed'],
  route: ['direct', 'ProxyJump', 'ssh -W', 'tunnel', 'tunnel to the jump host'],
  block: ['Host win-1', 'Host win-1', 'Match originalhost win-1 exec "test %n = win-1"'],
  client: ['auto', 'auto', 'openssh'],
} as const;
type Setup = { [Name in keyof typeof CHOICES]: (typeof CHOICES)[Name][number] };

const setups = fc.sample(
  fc.record(
    Object.fromEntries(
      Object.entries(CHOICES).map(([name, values]) => [name, fc.constantFrom<unknown>(...values)]),
    ),
  ),
  { seed: SEED, numRuns: SETUPS, unbiased: true },
) as Setup[];

describe('logins, against ssh', () => {
  const { box, run, newKey, authorize, startSshd, startAgent } = useOpenSsh();
  const publicKey = (name: string) => readFileSync(box.path(`${name}.pub`), 'utf8').trim();
  const judged: Setup[] = [];

  /** Returns lines for the client's configuration. */
  function makeKeys({ key, kept, vouched, otherKeys }: Setup, env: object): string[] {
    const [type, format] = key.split(' ');
    const size = type === 'rsa' ? ['-b', '2048'] : [];
    const own = newKey('own key', '-t', type, ...size, ...(format ? ['-m', format] : []));
    const others = otherKeys === 'none' ? [] : ['a', 'b'].map((it) => newKey(it, '-t', 'ed25519'));
    const second = newKey('second', '-t', 'ecdsa');
    const lines = otherKeys === 'agent' ? [] : others.map((path) => `IdentityFile ${path}`);
    authorize(second, ...(vouched === 'listed' ? [own] : []));
    if (vouched !== 'listed')
      run('ssh-keygen', ['-s', box.path('ca'), '-I', 'a', '-n', ACCOUNT, own]);
    const held = [
      ...(otherKeys === 'files' ? [] : others),
      ...(kept.endsWith('file') ? [] : [own]),
    ];
    if (held.length > 0) run('ssh-add', held, env);
    if (vouched === 'CertificateFile') {
      lines.push(`CertificateFile ${box.write('moved', readFileSync(`${own}-cert.pub`))}`);
      rmSync(`${own}-cert.pub`);
    }
    if (kept === 'locked file') {
      const lock = ['-p', '-a', '1', '-P', '', '-N', PASSPHRASE, '-f', own];
      run('ssh-keygen', format ? [...lock, '-m', format] : lock);
    }
    if (kept !== 'agent') lines.push(`IdentityFile "${own}${kept.endsWith('.pub') ? '.pub' : ''}"`);
    return [...lines, `IdentityFile ${second}`];
  }

  function listHost({ hostKey }: Setup, port: number, jumpPort: number): void {
    const name = hostKey === 'alias' ? 'node-a' : `[127.0.0.1]:${port}`;
    const line =
      hostKey === 'certificate'
        ? `@cert-authority ${name} ${publicKey('ca')}`
        : `${name} ${publicKey(hostKey === 'changed' ? 'id' : 'host_ed25519')}`;
    const file = box.write(
      'hosts',
      `${line}\n[127.0.0.1]:${jumpPort} ${publicKey('host_ecdsa')}\n`,
    );
    if (hostKey === 'hashed') run('ssh-keygen', ['-H', '-f', file]);
  }

  async function build(setup: Setup) {
    const { steps, maxAuthTries, hostKey, route, block } = setup;
    const agent = await startAgent();
    const ca = newKey('ca', '-t', 'ed25519');
    run('ssh-keygen', ['-s', ca, '-h', '-I', 'a', '-n', '127.0.0.1', box.path('host_ed25519')]);
    const keys = makeKeys(setup, agent);
    const node = await startSshd(
      `AuthenticationMethods ${steps}`,
      `MaxAuthTries ${maxAuthTries}`,
      `TrustedUserCAKeys ${ca}.pub`,
      `HostCertificate ${box.path('host_ed25519-cert.pub')}`,
      'PermitRootLogin yes',
    );
    const jump = await startSshd(`AuthorizedKeysFile ${box.path('id.pub')}`);
    listHost(setup, node.port, jump.port);
    const script = `const [, , host, port] = process.argv;
      process.stdin.pipe(require('net').connect(port, host)).pipe(process.stdout)`;
    const tunnel = `ProxyCommand "${process.execPath}" ${box.write('tunnel.cjs', script)} %h %p`;
    const routes = {
      direct: '',
      ProxyJump: 'ProxyJump gate',
      'ssh -W': `ProxyCommand ssh -F ${box.path('.ssh/config')} -W %h:%p gate`,
      tunnel,
      'tunnel to the jump host': 'ProxyJump gate',
    };
    const lines = [
      ...[
        block,
        `Port ${node.port}`,
        routes[route],
        hostKey === 'alias' ? 'HostKeyAlias node-a' : '',
      ],
      ...(steps === 'publickey,publickey' ? keys : [...keys.slice(0, -1), 'IdentityFile none']),
      ...['Host gate', `Port ${jump.port}`, `IdentityFile ${box.path('id')}`, 'IdentitiesOnly yes'],
      route === 'tunnel to the jump host' ? tunnel : '',
      ...[
        'Host *',
        'HostName 127.0.0.1',
        `User ${ACCOUNT}`,
        `UserKnownHostsFile ${box.path('hosts')}`,
      ],
      'KexAlgorithms curve25519-sha256',
    ];
    return { node, agent, config: box.write('.ssh/config', lines.join('\n')) };
  }

  function sshLogsIn(config: string, agent: object): boolean {
    const answers = `#!/bin/sh\ncase "$1" in Enter*) echo '${PASSPHRASE}' ;; *) echo '${PASSWORD}' ;; esac\n`;
    const SSH_ASKPASS = box.write('askpass', answers);
    chmodSync(SSH_ASKPASS, 0o700);
    const { stdout } = spawnSync(
      'ssh',
      ['-F', config, '-oStrictHostKeyChecking=yes', 'win-1', 'x'],
      {
        env: { PATH: process.env.PATH, ...agent, SSH_ASKPASS, SSH_ASKPASS_REQUIRE: 'force' },
        input: 'hello',
        timeout: 30_000,
      },
    );
    return stdout.toString() === 'hello';
  }

  for (const setup of setups) {
    it(Object.values(setup).join('; '), async () => {
      const { node, agent, config } = await build(setup);
      const isPossible = sshLogsIn(config, agent);
      const { targets } = await resolveTargets([
        {
          address: 'win-1',
          client: setup.client,
          password: setup.steps.includes('password') ? new Secret(PASSWORD) : undefined,
          passphrase: setup.kept === 'locked file' ? new Secret(PASSPHRASE) : undefined,
          connectTimeoutMs: 50_000,
        },
      ]);
      const failure = await box.logIn(targets[0], box.dialer(agent)).catch((error) => error);
      if (isPossible) {
        expect(failure?.message).to.equal(undefined);
        judged.push(setup);
      } else if (setup.hostKey === 'changed') {
        expect(failure?.code).to.equal('ssh-host-key-changed');
        expect(node.log()).not.to.match(/Accepted|Partial|Failed/);
      } else expect(failure?.code).to.be.oneOf([undefined, 'ssh-auth-failed']);
    });
  }

  it('has seen ssh log in with every choice but a changed host key', () => {
    const unseen = Object.entries(CHOICES).flatMap(([name, values]) =>
      values.filter((value) => !judged.some((setup) => setup[name as keyof Setup] === value)),
    );
    expect(unseen).to.eql(['changed']);
  });
});

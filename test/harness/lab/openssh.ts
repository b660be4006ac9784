import { execFileSync, spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { userInfo } from 'node:os';
import { useSandbox } from '../../unit/ssh/fixtures.js';
import { waitFor } from '../fleet/wait.js';
import { installSystemPackages, NSS_WRAPPER, SSHD, withInstallLock } from './install.js';

export const ACCOUNT = 'wproxy-ops';
export const PASSWORD = 'pl4nted s3cret$';

/** For each test: a sandbox, host keys, the authorized key `id`, and real servers that it ends. */
export function useOpenSsh() {
  const box = useSandbox();
  const children: ChildProcess[] = [];
  const run = (program: string, args: string[], env = {}) =>
    execFileSync(program, args, {
      env: { PATH: process.env.PATH, ...env },
      timeout: 30_000,
      stdio: 'pipe',
    }).toString();

  before(function () {
    this.timeout(0);
    const packages = { 'openssh-server': SSHD, 'libnss-wrapper': NSS_WRAPPER };
    return withInstallLock(() =>
      installSystemPackages({ ...packages, openssl: '/usr/bin/openssl' }),
    );
  });

  afterEach(() => children.splice(0).forEach((child) => child.kill()));

  function newKey(name: string, ...options: string[]): string {
    run('ssh-keygen', ['-q', '-N', '', '-f', box.path(name), ...options]);
    return box.path(name);
  }

  function authorize(...keys: string[]): void {
    box.write('authorized_keys', keys.map((key) => readFileSync(`${key}.pub`, 'utf8')).join(''));
  }

  beforeEach(() => {
    newKey('host_ed25519', '-t', 'ed25519');
    newKey('host_ecdsa', '-t', 'ecdsa');
    authorize(newKey('id', '-t', 'ed25519'));
  });

  /** Gives sshd alone an account with a password, beside this one. */
  function accounts() {
    const { uid, gid, username } = userInfo();
    const entries = [
      `${username}:*:${uid}:${gid}::${box.path('')}:/bin/sh`,
      `${ACCOUNT}:${run('openssl', ['passwd', '-6', PASSWORD]).trim()}:${uid}:${gid}::/:/bin/sh`,
      'sshd:*:65534:65534::/run/sshd:/usr/sbin/nologin',
    ];
    const NSS_WRAPPER_PASSWD = box.write('passwd', `${entries.join('\n')}\n`);
    return { LD_PRELOAD: NSS_WRAPPER, NSS_WRAPPER_PASSWD, NSS_WRAPPER_GROUP: '/etc/group' };
  }

  async function startSshd(...settings: string[]) {
    const probe = createServer().listen(0, '127.0.0.1');
    await once(probe, 'listening');
    const { port } = probe.address() as AddressInfo;
    await new Promise((resolve) => probe.close(resolve));
    const config = [
      ...settings,
      `ListenAddress 127.0.0.1:${port}`,
      `HostKey ${box.path('host_ed25519')}`,
      `HostKey ${box.path('host_ecdsa')}`,
      `AuthorizedKeysFile ${box.path('authorized_keys')}`,
      'AuthenticationMethods publickey',
      'PermitOpen 127.0.0.1:*',
      'PidFile none',
      'StrictModes no',
      'ForceCommand cat',
    ];
    if (process.getuid?.() === 0) mkdirSync('/run/sshd', { recursive: true });
    const file = box.write(`sshd_config.${port}`, `${config.join('\n')}\n`);
    const logFile = box.write(`sshd.${port}.log`, '');
    children.push(
      spawn(SSHD, ['-D', '-f', file, '-E', logFile], { stdio: 'ignore', env: accounts() }),
    );
    const log = () => readFileSync(logFile, 'utf8');
    await waitFor('sshd to listen', () => log().includes('listening'), 30_000);
    return { port, log, logins: () => log().match(/Accepted publickey/g)?.length ?? 0 };
  }

  async function startAgent() {
    const env = { SSH_AUTH_SOCK: box.path('agent') };
    children.push(spawn('ssh-agent', ['-D', '-a', env.SSH_AUTH_SOCK], { stdio: 'ignore' }));
    await waitFor('the agent', () => existsSync(env.SSH_AUTH_SOCK), 30_000);
    return env;
  }

  return { box, run, newKey, authorize, startSshd, startAgent };
}

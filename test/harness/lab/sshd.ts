import { readFileSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { KEY_FILE, type FleetAccess, type HostEndpoint } from '../fleet/files.js';
import { statePath } from '../fleet/ledger.js';
import { SHELL } from './image.js';
import { SSHD, WINE } from './install.js';
import { resolverOf } from './names.js';
import { startServer, type Server } from './processes.js';
import type { Wine } from './wine.js';

/** sshd knows only Unix accounts. Under Wine, every account is an administrator. */
export const SSH_USER = userInfo().username;

/** One node's OpenSSH server, which runs every command inside that node's Windows. */
export class Sshd {
  #server?: Server;
  readonly #name: string;

  constructor(
    private readonly dir: string,
    private readonly host: HostEndpoint,
  ) {
    this.#name = `${host.name}-sshd`;
  }

  async configure(wine: Wine, { clientKey, hosts }: FleetAccess): Promise<void> {
    // Root's sshd refuses to start without it, and only the system's own service would create it.
    if (process.getuid?.() === 0) await mkdir('/run/sshd', { recursive: true, mode: 0o755 });
    await writeFile(this.#file('key'), this.host.hostKey.private, { mode: 0o600 });
    await writeFile(this.#file('authorized'), `${clientKey.public}\n`);
    const variables = Object.entries({ ...wine.env, ...resolverOf(this.dir) }).map(
      ([name, value]) => `"${name}=${value}"`,
    );
    const reachable = ['localhost', '127.0.0.1', ...hosts.map(({ address }) => address)];
    const settings = [
      `ListenAddress ${this.host.address}:${this.host.port}`,
      `HostKey "${this.#file('key')}"`,
      `AuthorizedKeysFile "${this.#file('authorized')}"`,
      'AuthenticationMethods publickey',
      'StrictModes no',
      'PidFile none',
      'LogLevel VERBOSE',
      'PermitUserRC no',
      'AllowTcpForwarding local',
      `PermitOpen ${reachable.map((address) => `${address}:*`).join(' ')}`,
      `SetEnv ${variables.join(' ')}`,
      `ForceCommand cd "$WINEPREFIX/drive_c" && exec ${WINE} '${SHELL}'`,
    ];
    await writeFile(this.#file('config'), `${settings.join('\n')}\n`);
  }

  async start(): Promise<void> {
    if (this.#server) return;
    const earlier = this.#count('Server listening');
    this.#server = startServer(this.dir, this.#name, [
      SSHD,
      '-D',
      '-e',
      '-f',
      this.#file('config'),
    ]);
    await this.#server.until(() => this.#count('Server listening') > earlier);
  }

  /** Drops open connections too. */
  async stop(): Promise<void> {
    await this.#server?.stop();
    this.#server = undefined;
  }

  /** How many connections it has ever accepted. */
  connections(): number {
    return this.#count('Connection from');
  }

  get logFile(): string {
    return this.#file('log');
  }

  #count(start: string): number {
    const log = readFileSync(this.logFile, { encoding: 'utf8', flag: 'a+' });
    return log.split('\n').filter((line) => line.startsWith(start)).length;
  }

  #file(extension: string): string {
    return statePath(this.dir, `${this.#name}.${extension}`);
  }
}

/** Makes `ssh -F DIR/ssh_config win-1 COMMAND` work. */
export async function writeSshConfig(dir: string, { user, hosts }: FleetAccess): Promise<void> {
  const lines = [
    ...hosts.map(
      ({ name, address, port }) => `Host ${name}\n  HostName ${address}\n  Port ${port}`,
    ),
    'Host *',
    `  User ${user}`,
    `  IdentityFile "${join(dir, KEY_FILE)}"`,
    `  UserKnownHostsFile "${join(dir, 'known_hosts')}"`,
    '  IdentitiesOnly yes',
    '  IdentityAgent none',
    '  StrictHostKeyChecking yes',
    '  BatchMode yes',
    // The default exchange is post-quantum and slow, and Windows' sshd does not offer it.
    '  KexAlgorithms curve25519-sha256',
  ];
  await writeFile(join(dir, 'ssh_config'), `${lines.join('\n')}\n`);
}

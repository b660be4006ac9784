import { hash } from 'node:crypto';
import type { ServerHostKeyAlgorithm } from 'ssh2';
import { hasCode, messageOf, WproxyError } from '../support/errors.js';
import { readText } from '../support/files.js';
import { getOrCreate } from '../support/maps.js';
import { appendLine } from './append-line.js';
import { fileForNewKeys, keyscanCommand } from './keyscan.js';
import { KnownHosts, type KeyVerdict } from './known-hosts.js';
import { readRevocations, type Revocations } from './revoked-keys.js';
import type { SshTarget } from './types.js';
import { keyType } from './wire-format.js';

/** By key type, best first. RSA keys are welcome, signatures with SHA-1 are not. */
const ALGORITHMS: Readonly<Record<string, readonly ServerHostKeyAlgorithm[]>> = {
  'ssh-ed25519': ['ssh-ed25519'],
  'ecdsa-sha2-nistp256': ['ecdsa-sha2-nistp256'],
  'ecdsa-sha2-nistp384': ['ecdsa-sha2-nistp384'],
  'ecdsa-sha2-nistp521': ['ecdsa-sha2-nistp521'],
  'ssh-rsa': ['rsa-sha2-512', 'rsa-sha2-256'],
};

export interface HostKeyCheck {
  readonly algorithms: ServerHostKeyAlgorithm[];
  /** Throws unless the key is trusted. Never async: ssh2 takes any promise for a yes. */
  readonly verify: (key: Buffer) => void;
}

/** Decides which host keys to trust. Reads each file once. */
export class HostKeys {
  readonly #files = new Map<string, Promise<KnownHosts>>();
  readonly #revocations = new Map<string, Promise<Revocations>>();

  /** Without `records`, a key that `accept-new` takes is trusted for this run only. */
  constructor(private readonly records: boolean) {}

  async checkFor(target: SshTarget): Promise<HostKeyCheck> {
    const { knownHosts, globalKnownHosts = [], revokedHostKeys: list } = target;
    const files = await Promise.all([
      ...knownHosts.map((path) => this.#load(path, 'file-missing')),
      // As in ssh, a list of the machine's that this account may not read is passed over.
      ...globalKnownHosts.map((path) => this.#load(path, 'file-missing', 'file-unreadable')),
    ]);
    const revokedAt =
      list === undefined
        ? undefined
        : await getOrCreate(this.#revocations, list, () => readRevocations(list));
    const types = KnownHosts.rank(files, listedName(target), Object.keys(ALGORITHMS));
    return {
      algorithms: types.flatMap((type) => ALGORITHMS[type] ?? []),
      verify: (bytes) => {
        const key = bytes.toString('base64');
        const where = revokedAt?.(key);
        if (where) throw refusal(target, { kind: 'revoked', where }, key);
        verify(target, files, key, this.records);
      },
    };
  }

  #load(path: string, ...harmless: string[]): Promise<KnownHosts> {
    return getOrCreate(this.#files, path, async () => {
      const text = await readText(path, 'the known_hosts file').catch((error: unknown) => {
        if (hasCode(error, ...harmless)) return '';
        throw error;
      });
      return new KnownHosts(path, text);
    });
  }
}

export function listedName({ hostKeyAlias, address, port }: SshTarget): string {
  return (hostKeyAlias ?? (port === 22 ? address : `[${address}]:${port}`)).toLowerCase();
}

function verify(
  target: SshTarget,
  files: readonly KnownHosts[],
  key: string,
  record: boolean,
): void {
  const name = listedName(target);
  const verdict = KnownHosts.judge(files, name, key);
  if (verdict.kind === 'trusted') return;
  const file = files.find(({ path }) => path === target.knownHosts[0]);
  // A host under the user's own authority is not new, and a name with a wildcard would vouch for others.
  const isNew =
    verdict.kind === 'unknown' &&
    !target.knownHosts.some((path) => path === verdict.authority?.path) &&
    /^[\w.:%[\]-]+$/.test(name);
  const isWellFormed = Object.hasOwn(ALGORITHMS, keyType(key));
  if (target.hostKeyChecking !== 'accept-new' || !isNew || !isWellFormed || !file) {
    throw refusal(target, verdict, key);
  }
  const line = `${name} ${keyType(key)} ${key}`;
  if (record) append(file.path, line);
  file.add(line);
}

function append(path: string, line: string): void {
  try {
    appendLine(path, line);
  } catch (error) {
    throw new WproxyError(
      'ssh-host-key-unknown',
      `Cannot record a new host key in ${path}: ${messageOf(error)}`,
      'Check that the file may be written and that its disk has room, or add the key yourself.',
    );
  }
}

function refusal(
  target: SshTarget,
  verdict: Exclude<KeyVerdict, { kind: 'trusted' }>,
  key: string,
): WproxyError {
  const name = listedName(target);
  const digest = hash('sha256', Buffer.from(key, 'base64'), 'base64').replace(/=+$/, '');
  const subject = `The host key of ${name} (SHA256:${digest})`;
  if (verdict.kind === 'unknown') {
    const path = fileForNewKeys(target) ?? 'a file named by ssh.knownHosts';
    const scan = keyscanCommand(target);
    const add = scan
      ? `run: ${scan}`
      : `add the line "${name} ${printableType(key)} ${key}" to ${path}`;
    return verdict.authority
      ? new WproxyError(
          'ssh-host-key-unknown',
          `${subject} is covered only by the @cert-authority at ${verdict.authority.path}:${verdict.authority.line}, and wproxy cannot check host certificates`,
          `Compare the fingerprint with the host's own, then ${add}`,
        )
      : new WproxyError(
          'ssh-host-key-unknown',
          `${subject} is not in ${target.knownHosts.join(' or ') || 'any known_hosts file'}`,
          `Set ssh.hostKeyChecking to accept-new, or compare the fingerprint with the host's own and ${add}`,
        );
  }
  return verdict.kind === 'revoked'
    ? new WproxyError(
        'ssh-host-key-revoked',
        `${subject} is revoked at ${verdict.where}`,
        'Give the host new keys and list those in known_hosts.',
      )
    : new WproxyError(
        'ssh-host-key-changed',
        `${subject} differs from the one at ${verdict.entry.path}:${verdict.entry.line}`,
        `Someone may be intercepting the connection. Only if the host was rebuilt, remove the old key and add the new one: ssh-keygen -R "${name}" -f "${verdict.entry.path}"`,
      );
}

/** The type comes from a host that is not trusted, and ends up on a terminal. */
function printableType(key: string): string {
  return keyType(key).replace(/[^\w@.-]/g, '');
}

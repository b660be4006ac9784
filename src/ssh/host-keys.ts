import { hash } from 'node:crypto';
import { appendFileSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { ServerHostKeyAlgorithm } from 'ssh2';
import { hasCode, messageOf, WproxyError } from '../support/errors.js';
import { decodeText, readText } from '../support/files.js';
import { getOrCreate } from '../support/maps.js';
import { keyType, KnownHosts, type KeyVerdict } from './known-hosts.js';
import type { SshTarget } from './types.js';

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

/** Decides which host keys to trust. Reads each known_hosts file once. */
export class HostKeys {
  readonly #files = new Map<string, Promise<KnownHosts>>();

  /** Without `records`, a key that `accept-new` takes is trusted for this run only. */
  constructor(private readonly records: boolean) {}

  async checkFor(target: SshTarget): Promise<HostKeyCheck> {
    const files = await Promise.all(
      target.knownHosts.map((path) => getOrCreate(this.#files, path, () => load(path))),
    );
    const types = KnownHosts.rank(files, listedName(target), Object.keys(ALGORITHMS));
    return {
      algorithms: types.flatMap((type) => ALGORITHMS[type] ?? []),
      verify: (key) => verify(target, files, key.toString('base64'), this.records),
    };
  }
}

async function load(path: string): Promise<KnownHosts> {
  try {
    return new KnownHosts(path, await readText(path, 'the known_hosts file'));
  } catch (error) {
    if (hasCode(error, 'file-missing')) return new KnownHosts(path, '');
    throw error;
  }
}

function listedName({ hostKeyAlias, address, port }: SshTarget): string {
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
  const [file] = files;
  // A host under an authority is not new, and a name with a wildcard would vouch for others.
  const isNew = verdict.kind === 'unknown' && !verdict.authority && /^[\w.:%[\]-]+$/.test(name);
  const isWellFormed = Object.hasOwn(ALGORITHMS, keyType(key));
  if (target.hostKeyChecking !== 'accept-new' || !isNew || !isWellFormed || !file) {
    throw refusal(target, verdict, key);
  }
  const line = `${name} ${keyType(key)} ${key}`;
  if (record) append(file.path, line);
  file.add(line);
}

/** One write in append mode, so that runs side by side lose no line; in the file's own encoding. */
function append(path: string, line: string): void {
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    appendFileSync(path, '', { mode: 0o600 });
    const present = readFileSync(path);
    const isMidLine = !['', '\n'].includes(decodeText(present).slice(-1));
    appendFileSync(path, encodeLike(present, `${isMidLine ? '\n' : ''}${line}\n`));
  } catch (error) {
    throw new WproxyError(
      'ssh-host-key-unknown',
      `Cannot record a new host key in ${path}: ${messageOf(error)}`,
      'Make the file writable, or add the key to it yourself.',
    );
  }
}

function encodeLike([first, second]: Buffer, text: string): Buffer {
  if (first === 0xff || second === 0) return Buffer.from(text, 'utf16le');
  if (first === 0xfe || first === 0) return Buffer.from(text, 'utf16le').swap16();
  return Buffer.from(text);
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
    const [path = 'a file named by ssh.knownHosts'] = target.knownHosts;
    const add =
      target.jump || target.hostKeyAlias
        ? `add the line "${name} ${printableType(key)} ${key}" to ${path}`
        : `run: ssh-keyscan -p ${target.port} ${target.address} >> "${path}"`;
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
  const { path, line } = verdict.entry;
  return verdict.kind === 'revoked'
    ? new WproxyError(
        'ssh-host-key-revoked',
        `${subject} is revoked at ${path}:${line}`,
        'Give the host new keys and list those in known_hosts.',
      )
    : new WproxyError(
        'ssh-host-key-changed',
        `${subject} differs from the one at ${path}:${line}`,
        `Someone may be intercepting the connection. Only if the host was rebuilt, remove the old key and add the new one: ssh-keygen -R "${name}" -f "${path}"`,
      );
}

/** The type comes from a host that is not trusted, and ends up on a terminal. */
function printableType(key: string): string {
  return keyType(key).replace(/[^\w@.-]/g, '');
}

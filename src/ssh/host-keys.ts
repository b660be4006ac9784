import type { ServerHostKeyAlgorithm } from 'ssh2';
import type { ErrorCode } from '../support/error-codes.js';
import { hasCode } from '../support/errors.js';
import { readText } from '../support/files.js';
import { getOrCreate } from '../support/maps.js';
import { revokedKey, unrecordableKey } from './key-refusals.js';
import { inKnownHosts, onNode, type KeyStore } from './key-stores.js';
import { KnownHosts, listedName } from './known-hosts.js';
import { readRevocations, type Revocations } from './revoked-keys.js';
import type { PresentedKey, SshTarget } from './types.js';
import { keyType, printOf } from './wire-format.js';

/** By key type, best first. RSA keys are accepted, but not with SHA-1 signatures. */
const ALGORITHMS: Readonly<Record<string, readonly ServerHostKeyAlgorithm[]>> = {
  'ssh-ed25519': ['ssh-ed25519'],
  'ecdsa-sha2-nistp256': ['ecdsa-sha2-nistp256'],
  'ecdsa-sha2-nistp384': ['ecdsa-sha2-nistp384'],
  'ecdsa-sha2-nistp521': ['ecdsa-sha2-nistp521'],
  'ssh-rsa': ['rsa-sha2-512', 'rsa-sha2-256'],
};

/** Keys are as the host sends them, in base64. */
export interface HostKeyCheck {
  readonly algorithms: ServerHostKeyAlgorithm[];
  /** Throws unless wproxy may log in. Never async: ssh2 takes any promise for a yes. */
  readonly verify: (key: string) => void;
  /** Throws unless the connection may be used. */
  readonly loggedIn: (key: string) => Promise<void>;
  /** Records nothing. Throws for a changed, revoked or unrecordable key. */
  readonly examine: (key: string) => PresentedKey;
}

/** Decides which host keys to trust. Reads each file once. */
export class HostKeys {
  readonly #files = new Map<string, Promise<KnownHosts>>();
  readonly #revocations = new Map<string, Promise<Revocations>>();

  /** Without `records`, a key that `accept-new` takes is trusted for this run only. */
  constructor(private readonly records: boolean) {}

  async checkFor(target: SshTarget, unwantedTypes: readonly string[] = []): Promise<HostKeyCheck> {
    const { knownHosts, globalKnownHosts = [], revokedHostKeys: list, pin } = target;
    const files = await Promise.all([
      ...knownHosts.map((path) => this.#load(path, 'file-missing')),
      // As in ssh, a system-wide file that this account cannot read is skipped.
      ...globalKnownHosts.map((path) => this.#load(path, 'file-missing', 'file-unreadable')),
    ]);
    const revokedAt =
      list === undefined
        ? undefined
        : await getOrCreate(this.#revocations, list, () => readRevocations(list));
    const pinned = pin?.known();
    // A Node followed to a new address is `strict`: only its pinned key is accepted there.
    const store: KeyStore =
      pin && (pinned || target.hostKeyChecking === 'per-node')
        ? onNode(target, pin)
        : inKnownHosts(target, files, this.records);
    const isTrusted = (key: string): boolean => {
      const where = revokedAt?.(key) ?? KnownHosts.revokedAt(files, key);
      if (where) throw revokedKey(target, key, where);
      if (store.holds(key)) return true;
      if (Object.hasOwn(ALGORITHMS, keyType(key))) return false;
      throw unrecordableKey(target, key, 'it is malformed', "Check the host's sshd.");
    };
    const ranked = KnownHosts.rank(files, listedName(target), Object.keys(ALGORITHMS));
    const types = new Set([...(pinned ? [pinned.type] : []), ...ranked]);
    for (const type of unwantedTypes) types.delete(type);
    return {
      algorithms: [...types].flatMap((type) => ALGORITHMS[type] ?? []),
      verify(key) {
        if (!isTrusted(key)) store.firstUse(key);
      },
      loggedIn: store.loggedIn,
      examine: (key) => ({
        ...printOf(key),
        ...(!isTrusted(key) && { recording: store.recording(key) }),
      }),
    };
  }

  #load(path: string, ...harmless: ErrorCode[]): Promise<KnownHosts> {
    return getOrCreate(this.#files, path, async () => {
      const text = await readText(path, 'the known_hosts file').catch((error: unknown) => {
        if (hasCode(error, ...harmless)) return '';
        throw error;
      });
      return new KnownHosts(path, text);
    });
  }
}

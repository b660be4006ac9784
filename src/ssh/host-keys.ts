import type { ServerHostKeyAlgorithm } from 'ssh2';
import type { ErrorCode } from '../support/error-codes.js';
import { hasCode } from '../support/errors.js';
import { readText } from '../support/files.js';
import { getOrCreate } from '../support/maps.js';
import { HAS_25519, HOST_KEY_ALGORITHMS, NO_25519 } from './algorithms.js';
import { incompatible } from './failures.js';
import { revokedKey, unrecordableKey } from './key-refusals.js';
import { inKnownHosts, onNode, takesNewKey, type KeyStore } from './key-stores.js';
import { KnownHosts, listedName } from './known-hosts.js';
import { readRevocations, type Revocations } from './revoked-keys.js';
import type { PresentedKey, SshTarget } from './types.js';
import { keyType, printOf } from './wire-format.js';

/** Keys are as the host sends them, in base64. */
export interface HostKeyCheck {
  readonly algorithms: ServerHostKeyAlgorithm[];
  /** Throws unless wproxy may log in. Never async: ssh2 takes any promise for a yes. */
  readonly verify: (key: string) => void;
  /** Throws unless the connection may be used. */
  readonly loggedIn: (key: string) => Promise<void>;
  /** Throws unless a password may be sent. */
  readonly putOnRecord: KeyStore['putOnRecord'];
  /** Whether a @cert-authority covers the host. */
  readonly isCertified: boolean;
  /** Throws if the built-in client can check none of the keys that are on record. */
  readonly assertCheckable: () => void;
  /** The known_hosts by which ssh can judge the host. Undefined if only `verify` can. */
  readonly knownLines: () => string[] | undefined;
  /** Records nothing. Throws for a changed, revoked or unrecordable key. */
  readonly examine: (key: string) => PresentedKey;
}

/** Decides which host keys to trust. Reads each file once. */
export class HostKeys {
  readonly #files = new Map<string, Promise<KnownHosts>>();
  readonly #revocations = new Map<string, Promise<Revocations>>();

  /** Without `records`, a key that `accept-new` takes is trusted for this run only, until a password is due. */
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
    const isOnNode = pin && (pinned !== undefined || target.hostKeyChecking === 'per-node');
    const store = isOnNode
      ? onNode(target, pin, files, this.records)
      : inKnownHosts(target, files, this.records);
    const name = listedName(target);
    const recorded = (): readonly { type: string }[] =>
      isOnNode ? [pinned ?? []].flat() : KnownHosts.keysOf(files, name);
    const isTrusted = (key: string): boolean => {
      const where = revokedAt?.(key) ?? KnownHosts.revokedAt(files, key);
      if (where) throw revokedKey(target, key, where);
      if (store.holds(key)) return true;
      if (Object.hasOwn(HOST_KEY_ALGORITHMS, keyType(key))) return false;
      throw unrecordableKey(target, key, 'it is malformed', "Check the host's sshd.");
    };
    const ranked = KnownHosts.rank(files, name, Object.keys(HOST_KEY_ALGORITHMS));
    const types = new Set([...(pinned ? [pinned.type] : []), ...ranked]);
    for (const type of unwantedTypes) types.delete(type);
    return {
      algorithms: [...types].flatMap((type) => HOST_KEY_ALGORITHMS[type] ?? []),
      verify(key) {
        if (!isTrusted(key)) store.firstUse(key);
      },
      loggedIn: store.loggedIn,
      putOnRecord: store.putOnRecord,
      isCertified: !isOnNode && KnownHosts.authorityOver(files, name) !== undefined,
      assertCheckable() {
        const keys = HAS_25519 ? [] : recorded();
        if (keys.length === 0 || keys.some(({ type }) => type !== 'ssh-ed25519')) return;
        throw incompatible(target, `only its Ed25519 key is on record, and ${NO_25519}`);
      },
      knownLines: () =>
        isOnNode || (takesNewKey(target, files) && recorded().length === 0)
          ? undefined
          : KnownHosts.linesFor(files, name),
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

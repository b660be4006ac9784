// The two places where a host's key is kept: a known_hosts file, or the host's Node.
import { messageOf } from '../support/errors.js';
import { appendLine } from './append-line.js';
import { changedKey, unknownKey, unrecordableKey } from './key-refusals.js';
import { KnownHosts, listedName } from './known-hosts.js';
import type { KeyPin, Recording, SshTarget } from './types.js';
import { keyType, printOf } from './wire-format.js';

export interface KeyStore {
  /** False if it has no key for the host. Throws if it has another. */
  readonly holds: (key: string) => boolean;
  /** Throws unless `hostKeyChecking` accepts this new key without asking. */
  readonly firstUse: (key: string) => void;
  readonly loggedIn: (key: string) => Promise<void>;
  /** Makes sure that later runs will refuse any other key. Throws if it cannot. */
  readonly putOnRecord: (key: string) => Promise<void> | void;
  /** Throws if this new key cannot be recorded. */
  readonly recording: (key: string) => Recording;
}

export function inKnownHosts(
  target: SshTarget,
  files: readonly KnownHosts[],
  writes: boolean,
): KeyStore {
  const name = listedName(target);
  const file = files.find(({ path }) => path === target.knownHosts[0]);
  // A name with a wildcard would vouch for other hosts.
  const isOneHost = /^[\w.:%[\]-]+$/.test(name);

  function holds(key: string): boolean {
    const verdict = KnownHosts.judge(files, name, key);
    if (verdict.kind !== 'changed') return verdict.kind === 'trusted';
    const { path, line } = verdict.entry;
    throw changedKey(target, key, `at ${path}:${line}`, `ssh-keygen -R "${name}" -f "${path}"`);
  }

  function save(to: KnownHosts, key: string): void {
    try {
      appendLine(to.path, `${name} ${keyType(key)} ${key}`);
    } catch (error) {
      const remedy = `Check that ${to.path} may be written, and that its disk has room.`;
      throw unrecordableKey(target, key, messageOf(error), remedy);
    }
    to.unsaved.delete(name);
  }

  function add(to: KnownHosts, key: string): void {
    if (writes) save(to, key);
    else to.unsaved.set(name, key);
    to.add(`${name} ${keyType(key)} ${key}`);
  }

  return {
    holds,
    firstUse(key) {
      if (takesNewKey(target, files) && isOneHost && file) add(file, key);
      else throw unknownKey(target, key, KnownHosts.authorityOver(files, name));
    },
    loggedIn: () => Promise.resolve(),
    putOnRecord() {
      const key = file?.unsaved.get(name);
      if (file && key) save(file, key);
    },
    recording(key) {
      if (!file || file.path === '/dev/null') {
        const remedy = 'Name a file with ssh.knownHosts.';
        throw unrecordableKey(target, key, 'the host has no known_hosts file', remedy);
      }
      if (!isOneHost) {
        const remedy = 'Give the host a plain HostKeyAlias.';
        throw unrecordableKey(target, key, 'known_hosts would read its name as a pattern', remedy);
      }
      return {
        place: file.path,
        record() {
          // Another host with the same HostKeyAlias may have been recorded meanwhile.
          if (!holds(key)) add(file, key);
        },
      };
    },
  };
}

/** A host that a @cert-authority in the user's own file covers does not count as new. */
export function takesNewKey(target: SshTarget, files: readonly KnownHosts[]): boolean {
  const authority = KnownHosts.authorityOver(files, listedName(target));
  const isNew = !target.knownHosts.some((path) => path === authority?.path);
  return target.hostKeyChecking === 'accept-new' && isNew;
}

/** Heeds known_hosts only for a password, because another machine may have had this address. */
export function onNode(
  target: SshTarget,
  pin: KeyPin,
  files: readonly KnownHosts[],
  writes: boolean,
): KeyStore {
  function holds(key: string): boolean {
    const known = pin.known();
    if (!known || known.fingerprint === printOf(key).fingerprint) return known !== undefined;
    throw changedKey(target, key, `on Node ${pin.node} (${known.fingerprint})`, pin.forgetCommand);
  }

  async function record(key: string): Promise<void> {
    await pin.remember(printOf(key));
    // Throws if another run stored a different key first.
    holds(key);
  }

  return {
    holds,
    // The key is recorded after the login, so that another machine's key is never pinned.
    firstUse: () => undefined,
    loggedIn: record,
    async putOnRecord(key) {
      if (holds(key)) return;
      // A run that may not write to the Node lists the key under a name that no later Node has.
      const byUid = inKnownHosts({ ...target, hostKeyAlias: `node-${pin.uid}` }, files, true);
      const isListed = byUid.holds(key) || inKnownHosts(target, files, false).holds(key);
      if (writes) await record(key);
      else if (!isListed) await byUid.recording(key).record();
    },
    recording: (key) => ({ place: `Node ${pin.node}`, record: () => record(key) }),
  };
}

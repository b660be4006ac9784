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

  function add(to: KnownHosts, key: string): void {
    const line = `${name} ${keyType(key)} ${key}`;
    try {
      if (writes) appendLine(to.path, line);
    } catch (error) {
      const remedy = `Check that ${to.path} may be written, and that its disk has room.`;
      throw unrecordableKey(target, key, messageOf(error), remedy);
    }
    to.add(line);
  }

  return {
    holds,
    firstUse(key) {
      const authority = KnownHosts.authorityOver(files, name);
      // A host that a @cert-authority in the user's own file covers does not count as new.
      const isNew = !target.knownHosts.some((path) => path === authority?.path);
      if (target.hostKeyChecking === 'accept-new' && isNew && isOneHost && file) add(file, key);
      else throw unknownKey(target, key, authority);
    },
    loggedIn: () => Promise.resolve(),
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

/** Ignores known_hosts, because another machine may have had this address before. */
export function onNode(target: SshTarget, pin: KeyPin): KeyStore {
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
    recording: (key) => ({ place: `Node ${pin.node}`, record: () => record(key) }),
  };
}

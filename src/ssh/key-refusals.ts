import { WproxyError } from '../support/errors.js';
import { listedName, type KnownKey } from './known-hosts.js';
import type { SshTarget } from './types.js';
import { printOf } from './wire-format.js';

export const TRUST = "Run wproxy trust, and compare the fingerprint with the host's own.";
export const INTERCEPTED =
  'Someone may be intercepting the connection. Only if the host was rebuilt, remove the old key and then run wproxy trust';

export function unknownKey(target: SshTarget, key: string, authority?: KnownKey): WproxyError {
  const refusal = (cause: string, remedy: string): WproxyError =>
    new WproxyError('ssh-host-key-unknown', `The ${describe(target, key)} ${cause}`, remedy);
  if (authority) {
    return refusal(
      `is covered only by the @cert-authority at ${authority.path}:${authority.line}, and only OpenSSH's ssh can check host certificates`,
      `Install ssh, and check that it logs in to the host. Or: ${TRUST}`,
    );
  }
  const unlisted = `is not in ${target.knownHosts.join(' or ') || 'any known_hosts file'}`;
  return target.hostKeyChecking === 'per-node'
    ? refusal(
        `${unlisted}, and wproxy cannot tell which Node the host is`,
        "Correct the host's address, or set node: to the Node's name in the host's inventory entry.",
      )
    : refusal(unlisted, `${TRUST} Or set ssh.hostKeyChecking to accept-new.`);
}

export function changedKey(
  target: SshTarget,
  key: string,
  where: string,
  forgetCommand: string,
): WproxyError {
  return new WproxyError(
    'ssh-host-key-changed',
    `The ${describe(target, key)} differs from the one ${where}`,
    `${INTERCEPTED}: ${forgetCommand}`,
  );
}

export function revokedKey(target: SshTarget, key: string, where: string): WproxyError {
  return new WproxyError(
    'ssh-host-key-revoked',
    `The ${describe(target, key)} is revoked at ${where}`,
    'Give the host new keys, and record those.',
  );
}

export function unrecordableKey(
  target: SshTarget,
  key: string,
  cause: string,
  remedy: string,
): WproxyError {
  const message = `Cannot record the ${describe(target, key)}: ${cause}`;
  return new WproxyError('ssh-host-key-unknown', message, remedy);
}

function describe(target: SshTarget, key: string): string {
  return `host key of ${listedName(target)} (${printOf(key).fingerprint})`;
}

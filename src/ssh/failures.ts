import { formatEndpoint } from '../support/endpoint.js';
import { WproxyError } from '../support/errors.js';
import type { SshTarget } from './types.js';

const CHECK_HOST = 'Check that the host is up, sshd is running and the firewall allows the port.';
const CHECK_NAME = 'Check the address, and DNS on this machine.';
const CHECK_ACCOUNT =
  'Unless the host was shutting down, check ssh.user: Windows drops the connection when it ' +
  'cannot resolve the account. Write a domain account as DOMAIN\\user or user@domain.';

const SYSTEM_ERRORS: Readonly<Record<string, readonly [cause: string, remedy: string]>> = {
  ECONNREFUSED: ['the connection was refused', CHECK_HOST],
  ECONNRESET: ['the connection was reset', CHECK_HOST],
  ETIMEDOUT: ['the connection timed out', CHECK_HOST],
  EHOSTUNREACH: ['there is no route to the host', CHECK_HOST],
  ENETUNREACH: ['there is no route to its network', CHECK_HOST],
  ENOTFOUND: ['the name does not resolve', CHECK_NAME],
  EAI_AGAIN: ['DNS did not answer', CHECK_NAME],
  EMFILE: ['this process has too many open files', 'Lower --parallel, or raise the limit.'],
};

export function unreachable(target: SshTarget, cause: string, remedy = CHECK_HOST): WproxyError {
  const route = target.jump ? ` through ${formatEndpoint(target.jump)}` : '';
  return new WproxyError(
    'ssh-unreachable',
    `Cannot reach ${formatEndpoint(target)}${route}: ${cause}`,
    remedy,
  );
}

export function handshakeFailure(target: SshTarget, error: Error): WproxyError {
  if (error.message.startsWith('Handshake failed: no matching')) {
    return new WproxyError(
      'ssh-incompatible',
      `${formatEndpoint(target)} shares no algorithm with wproxy (${error.message})`,
      'In sshd_config, allow ecdh-sha2-nistp256 or curve25519-sha256, AES-GCM or AES-CTR, and an Ed25519, ECDSA or rsa-sha2 host key.',
    );
  }
  const [cause, remedy] = SYSTEM_ERRORS['code' in error ? String(error.code) : ''] ?? [];
  return unreachable(target, cause ?? printable(error.message), remedy);
}

/** Counts as unreachable, not as a refused login, since a restarting host also drops it. */
export function droppedAtLogin(target: SshTarget): WproxyError {
  return unreachable(target, 'the connection dropped during the login', CHECK_ACCOUNT);
}

export function commandRefused(target: SshTarget): WproxyError {
  return new WproxyError(
    'ssh-command-refused',
    `${formatEndpoint(target)} accepted the login but refused to run a command`,
    "Check sshd's DefaultShell, and ForceCommand and MaxSessions in sshd_config.",
  );
}

export function tooMuchOutput(target: SshTarget, cause: string): WproxyError {
  return new WproxyError(
    'ssh-output-too-large',
    `${formatEndpoint(target)} ${cause}`,
    "Check what the account's login scripts and PowerShell profile print.",
  );
}

export function forwardingRefused(target: SshTarget, next: SshTarget): WproxyError {
  return new WproxyError(
    'ssh-jump-refused',
    `The jump host ${formatEndpoint(target)} does not allow forwarding to ${formatEndpoint(next)}`,
    'Check AllowTcpForwarding and PermitOpen in its sshd_config, and the options of the key in authorized_keys.',
  );
}

/** Makes a server's text safe to show on a terminal. */
export function printable(text: string): string {
  return text.slice(0, 200).replace(/\p{Cc}+/gu, ' ');
}

import { formatEndpoint } from '../support/endpoint.js';
import { WproxyError } from '../support/errors.js';
import { maskPasswordsIn } from '../support/secret.js';
import { HAS_25519, NO_25519 } from './algorithms.js';
import type { SshTarget } from './types.js';

const CHECK_HOST = 'Check that the host is up, sshd is running and the firewall allows the port.';
const CHECK_NAME = 'Check the address, and DNS on this machine.';
const CHECK_ACCOUNT =
  'Unless the host was shutting down, check ssh.user: Windows drops the connection when it ' +
  'cannot resolve the account. Write a domain account as DOMAIN\\user or user@domain.';

const CHECK_LOGIN =
  "Check ssh.user and the key or password. On Windows, an administrator's public key belongs in " +
  '%ProgramData%\\ssh\\administrators_authorized_keys, open to SYSTEM and Administrators only. ' +
  'If ssh logs in, set ssh.client to openssh.';
const CHECK_LIMITS =
  "Lower --parallel, or check MaxStartups and PerSourcePenalties in the host's sshd_config.";

/** sshd turned the connection away before the handshake, and may take the next. */
export class Busy extends WproxyError {}
/** sshd hung up during the login, as it does after MaxAuthTries. */
export class TooManyAttempts extends WproxyError {}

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

/** For a server that sent `greeting` in place of its version. */
export function turnedAway(target: SshTarget, greeting: string): WproxyError {
  const { code, message } = unreachable(target, `it answered "${printable(greeting.trim())}"`);
  return /Not allowed at this time|Exceeded MaxStartups/i.test(greeting)
    ? new Busy(code, message, CHECK_LIMITS)
    : new WproxyError(code, message, "Check that this is sshd's port.");
}

export function incompatible(target: SshTarget, cause: string): WproxyError {
  return new WproxyError(
    'ssh-incompatible',
    `${formatEndpoint(target)} shares no algorithm with wproxy (${cause})`,
    'In sshd_config, allow ecdh-sha2-nistp256, AES-GCM or AES-CTR, and an ECDSA or rsa-sha2 host key. Record that key with wproxy trust.',
  );
}

export function loginRefused(
  target: SshTarget,
  details: readonly (string | undefined)[],
): WproxyError {
  return new WproxyError(
    'ssh-auth-failed',
    `${formatEndpoint(target)} refused the login as ${target.user} (${details.filter(Boolean).join('; ')})`,
    CHECK_LOGIN,
  );
}

export function handshakeFailure(target: SshTarget, error: Error): WproxyError {
  if (error instanceof WproxyError) return error;
  if (error.message.startsWith('Handshake failed: no matching')) {
    return incompatible(target, HAS_25519 ? error.message : `${error.message}; ${NO_25519}`);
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

/** The end of what a program printed, which is where it says why it failed. */
export function lastWords(output: string): string {
  const lines = maskPasswordsIn(output)
    .split(/[\r\n]+/)
    .filter((line) => line.trim());
  return lines.slice(-5).map(printable).join(' ');
}

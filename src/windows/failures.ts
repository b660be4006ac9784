import { isErrorCode } from '../support/error-codes.js';
import { WproxyError } from '../support/errors.js';

/** Remedies for the codes that the scripts raise. */
const HINTS = new Map(
  Object.entries({
    'not-administrator':
      "Log in as a member of the host's Administrators group: set ssh.user in the inventory.",
    'wrong-machine': 'Check that the address belongs to one machine only, then run again.',
    'wrong-boot': 'The host has restarted since wproxy observed it. Run wproxy again.',
    'host-busy': 'Wait for the other wproxy run to end, then run again.',
    'write-failed':
      'Look for a policy or security product that guards this setting, then run again.',
    'certificate-not-removed':
      'Group Policy or Active Directory also delivers this certificate. Withdraw it there, or keep it in the bundle.',
    'shutdown-policy-changed':
      'Run wproxy again. It keeps the other changes to the shutdown scripts.',
    'restart-refused':
      'Check that the account has the right to shut the system down, also from a remote system.',
  }),
);

/** The bootstrap has no room for more than a code. */
const REFUSALS = new Map<string, readonly [message: string, hint: string]>([
  [
    'constrained-language',
    [
      'PowerShell runs in Constrained Language Mode, which blocks the calls that wproxy needs',
      'Under AppLocker, add a script rule that allows every path for this account. App Control (WDAC) exempts no account: its policy needs the option Disabled:Script Enforcement. If the machine variable __PSLockdownPolicy is set, remove it.',
    ],
  ],
  [
    'powershell-too-old',
    ['PowerShell is older than 5.1', 'Install Windows Management Framework 5.1.'],
  ],
  [
    'powershell-32-bit',
    [
      "PowerShell runs as a 32-bit process, which cannot read the services' environments",
      'Use the 64-bit OpenSSH server, and keep SysWOW64 out of the PATH.',
    ],
  ],
]);

export function hostFailure(code: string, message: string): WproxyError {
  const hint = HINTS.get(code) ?? 'Check the host for the cause named here, then run again.';
  return new WproxyError(isErrorCode(code) ? code : 'script-failed', message, hint);
}

export function refusal(operation: string, code: string): WproxyError {
  const known = REFUSALS.get(code);
  return known && isErrorCode(code)
    ? new WproxyError(code, ...known)
    : noReply(operation, 'the request reached it incomplete');
}

export function noReply(operation: string, cause: string): WproxyError {
  return new WproxyError(
    'host-no-reply',
    `The host did not answer the ${operation} call: ${cause}`,
    'Check that the host is up and that powershell.exe starts over SSH, then run again.',
  );
}

export function forcedCommand(): WproxyError {
  return new WproxyError(
    'ssh-command-refused',
    "sshd started a shell in place of wproxy's command, as it does under ForceCommand",
    'Remove ForceCommand from sshd_config for this account, or command= from its key in authorized_keys. ' +
      'To give logins PowerShell, set DefaultShell under HKLM\\SOFTWARE\\OpenSSH instead.',
  );
}

export function badReply(operation: string, cause: string): WproxyError {
  return new WproxyError(
    'host-bad-reply',
    `Cannot read the host's reply to the ${operation} call: ${cause}`,
    'Run wproxy again. If the error repeats, please report it with the version of PowerShell on the host.',
  );
}

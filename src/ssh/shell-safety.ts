import { WproxyError } from '../support/errors.js';

/** Allows `CORP\admin`, `admin@corp.example`, `Jo Smith` and `svc$`, but no option or shell syntax. */
const PLAIN = /^(?!-)(?:[\p{L}\p{M}\p{N}_.:@%+=,/-]|\\(?=[\p{L}\p{N}_])| (?=[\p{L}\p{N}]))+\$?$/u;

/** For a name that a ProxyCommand or `Match exec` may paste into a shell's command. */
export function shellSafe(name: string): string {
  if (PLAIN.test(name)) return name;
  throw new WproxyError(
    'ssh-client-failed',
    `The name ${JSON.stringify(name)} cannot be given to ssh or a ProxyCommand: a shell could read it as code`,
    'Use a host and an account whose names hold no quotes, brackets or other shell syntax.',
  );
}

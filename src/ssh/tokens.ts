import { existsSync, readFileSync } from 'node:fs';
import { homedir, hostname, userInfo, type UserInfo } from 'node:os';
import { resolve } from 'node:path';
import { configError, type Directive } from './directives.js';

const ACCOUNTS = '/etc/passwd';

/** By letter: `h` is the value of `%h`. */
export type Tokens = Readonly<Record<string, string>>;

export function localTokens(): Tokens & { readonly u: string } {
  const host = hostname();
  return {
    d: homedir(),
    i: String(process.getuid?.() ?? ''),
    l: host,
    L: host.replace(/\..*/, ''),
    u: localUser(),
  };
}

/** Fills in `%` tokens and `${VARIABLE}`. */
export function expand(value: string, where: string, tokens: Tokens): string {
  return value.replace(/%(.?)|\$\{(\w+)\}/g, (token, letter?: string, variable?: string) => {
    if (token === '%%') return '%';
    const filled = variable ? process.env[variable] : tokens[letter ?? ''];
    if (typeof filled === 'string') return filled;
    throw configError(where, `wproxy has no value for ${token}`, 'Replace it with its value.');
  });
}

/** The files that an option names. */
export function pathsOf({ values, where }: Directive, tokens: Tokens): string[] {
  if (values[0].toLowerCase() === 'none') return [];
  return values.map((value) => {
    const path = expandHome(expand(value, where, tokens));
    if (path !== undefined) return resolve(path);
    throw configError(where, `the user after ~ is not in ${ACCOUNTS}`, 'Write the full path.');
  });
}

/** Replaces a leading `~` or `~user`. Undefined if there is no such user. */
export function expandHome(path: string): string | undefined {
  const [tilde, user] = /^~([^\\/]*)/.exec(path) ?? [];
  if (tilde === undefined) return path;
  return (user ? homeOf(user) : homedir())?.concat(path.slice(tilde.length));
}

function homeOf(user: string): string | undefined {
  const accounts = existsSync(ACCOUNTS) ? readFileSync(ACCOUNTS, 'utf8').split('\n') : [];
  const listed = accounts.find((line) => line.startsWith(`${user}:`))?.split(':')[5];
  return listed ?? (user === localUser() ? homedir() : undefined);
}

/** The home folder that ssh uses, whatever HOME says. */
export function accountHome(): string {
  return account()?.homedir ?? homedir();
}

function localUser(): string {
  return account()?.username ?? process.env.USER ?? process.env.USERNAME ?? '';
}

function account(): UserInfo<string> | undefined {
  try {
    return userInfo();
  } catch {
    // Containers often run under an id that has no account.
    return undefined;
  }
}

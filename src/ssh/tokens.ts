import { homedir, hostname, userInfo } from 'node:os';
import { configError, type Directive } from './config-file.js';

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

/** A directive's values, with `%` tokens and `${VARIABLE}` filled in. */
export function expand({ values, where }: Directive, tokens: Tokens): string[] {
  return values.map((value) =>
    value.replace(/%(.?)|\$\{(\w+)\}/g, (token, letter?: string, variable?: string) => {
      if (token === '%%') return '%';
      const filled = variable ? process.env[variable] : tokens[letter ?? ''];
      if (typeof filled === 'string') return filled;
      throw configError(where, `wproxy has no value for ${token}`, 'Write the value out.');
    }),
  );
}

function localUser(): string {
  try {
    return userInfo().username;
  } catch {
    // Containers often run under an id that has no account.
    return process.env.USER ?? process.env.USERNAME ?? '';
  }
}

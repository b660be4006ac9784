import { WproxyError } from '../support/errors.js';

/** The options that wproxy reads: each takes one value, a list, or the rest of its line as it is. */
const KEYWORDS = {
  host: 'list',
  match: 'list',
  include: 'list',
  hostname: 'one',
  user: 'one',
  port: 'one',
  identityfile: 'one',
  identitiesonly: 'one',
  identityagent: 'one',
  userknownhostsfile: 'list',
  globalknownhostsfile: 'list',
  revokedhostkeys: 'one',
  hostkeyalias: 'one',
  proxyjump: 'one',
  proxycommand: 'line',
  certificatefile: 'one',
  pkcs11provider: 'one',
  gssapiauthentication: 'one',
  hostbasedauthentication: 'one',
  knownhostscommand: 'line',
  canonicalizehostname: 'one',
} as const;

export type Keyword = keyof typeof KEYWORDS;

/** One option of the OpenSSH client, from its configuration or its command line. */
export interface Directive {
  readonly keyword: Keyword;
  readonly values: readonly [string, ...string[]];
  /** `path:line` */
  readonly where: string;
}

export function isKeyword(word: string): word is Keyword {
  return Object.hasOwn(KEYWORDS, word);
}

/** Reads `Keyword value` or `Keyword=value`. Undefined for a line that wproxy has no use for. */
export function parseDirective(line: string, where: string): Directive | undefined {
  const [, word = '', colon, rest = ''] = /^(\w+)(?:\s*(:)|[\s=]+|$)(.*)/s.exec(line.trim()) ?? [];
  const keyword = word.toLowerCase();
  if (!isKeyword(keyword)) return undefined;
  if (colon) throw configError(where, `a colon follows ${word}`, 'Remove it.');
  const words = KEYWORDS[keyword] === 'line' ? [rest] : (splitWords(rest) ?? []);
  const [first, ...more] = KEYWORDS[keyword] === 'one' ? [words.join(' ')] : words;
  if (first) return { keyword, values: [first, ...more], where };
  throw configError(where, `${word} has no value, or an unclosed quote`, 'Correct that line.');
}

/**
 * Splits as OpenSSH does, which unlike a shell leaves the backslashes of `C:\keys` alone. A `#`
 * starts a comment only at the start of a word. Undefined if a quote is left open.
 */
export function splitWords(text: string): string[] | undefined {
  const words: string[] = [];
  let word: string | undefined;
  let quote: string | undefined;
  for (const [piece, escaped] of `${text}\t`.matchAll(/\\(["'\\ ])|./gs)) {
    if (word === undefined && piece === '#') break;
    if (piece === quote) quote = undefined;
    else if (!quote && /^\s$/.test(piece)) {
      if (word !== undefined) words.push(word);
      word = undefined;
    } else {
      word ??= '';
      if (!quote && /^["']$/.test(piece)) quote = piece;
      else word += quote && escaped === ' ' ? piece : (escaped ?? piece);
    }
  }
  return quote ? undefined : words;
}

export function isOn(directive: Directive | undefined): directive is Directive {
  return directive !== undefined && !/^(no|none|false)$/i.test(directive.values[0]);
}

export function configError(where: string, cause: string, remedy: string): WproxyError {
  return new WproxyError(
    'ssh-config-invalid',
    `${where}: ${cause}`,
    `${remedy} To read no SSH configuration, set ssh.config to none.`,
  );
}

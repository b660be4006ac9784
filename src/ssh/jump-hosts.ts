import { WproxyError } from '../support/errors.js';
import { parseProxyCommand, type Hop } from './command-line.js';
import { parseJumpHosts } from './destination.js';
import { isOn, type Directive } from './directives.js';
import { expand, type Tokens } from './tokens.js';
import type { ProxyCommand } from './types.js';

/** Jump hosts, nearest first, and a program that carries the connection if they do not. */
export interface Route {
  readonly hops: readonly Hop[];
  readonly proxyCommand?: ProxyCommand;
}

/** A ProxyCommand that only forwards through another host counts as a jump host, which is shared. */
export function routeOf(route: Directive, tokens: Tokens): Route {
  const { keyword, values, where } = route;
  if (keyword === 'proxyjump') {
    return { hops: listedHops(expand(values[0], where, tokens), `${where}: ProxyJump`) };
  }
  if (!isOn(route)) return { hops: [] };
  // Fills in tokens and variables. An unset `$NAME` stays, so `parseProxyCommand` refuses it.
  const command = values[0].replace(
    /%(.)|\$(\w+)|\$\{(\w+)\}/g,
    (typed, letter?: string, bare?: string, braced?: string) =>
      (letter ? { ...tokens, '%': '%' }[letter] : process.env[bare ?? braced ?? '']) ?? typed,
  );
  const { hop, forward = '', isNetcat } = parseProxyCommand(command, where) ?? {};
  const isToHost = forward.replace(/[[\]]/g, '').toLowerCase() === expand('%h:%p', where, tokens);
  const proxyCommand = { command: values[0], tokens };
  if (!hop || !isToHost) return { hops: [], proxyCommand };
  return isNetcat ? { hops: [hop], proxyCommand } : { hops: [hop] };
}

export function listedHops(text: string, origin: string): Hop[] {
  const hops = parseJumpHosts(text);
  if (hops) return hops;
  throw new WproxyError(
    'ssh-jump-invalid',
    `${origin} is not a list of jump hosts`,
    'Write [user@]host[:port], several separated by commas, or none. It takes no password.',
  );
}

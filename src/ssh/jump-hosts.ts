import { WproxyError } from '../support/errors.js';
import { parseProxyCommand, type Hop } from './command-line.js';
import { parseJumpHosts } from './destination.js';
import { isOn, type Directive } from './directives.js';
import { expand, type Tokens } from './tokens.js';

/**
 * The jump hosts of a ProxyJump or a ProxyCommand, nearest first. Undefined for a command that
 * does anything but forward to the host itself.
 */
export function hopsOf(route: Directive, tokens: Tokens): Hop[] | undefined {
  const { keyword, values, where } = route;
  if (keyword === 'proxyjump') {
    return listedHops(expand(values[0], where, tokens), `${where}: ProxyJump`);
  }
  if (!isOn(route)) return [];
  // Fills in tokens and variables. An unset `$NAME` stays, so `parseProxyCommand` refuses it.
  const command = values[0].replace(
    /%(.)|\$(\w+)|\$\{(\w+)\}/g,
    (typed, letter?: string, bare?: string, braced?: string) =>
      (letter ? { ...tokens, '%': '%' }[letter] : process.env[bare ?? braced ?? '']) ?? typed,
  );
  const { hop, forward = '' } = parseProxyCommand(command, where) ?? {};
  const isToHost = forward.replace(/[[\]]/g, '').toLowerCase() === expand('%h:%p', where, tokens);
  return hop && isToHost ? [hop] : undefined;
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

import { WproxyError } from '../support/errors.js';
import { matchesGlob } from '../support/glob.js';
import { nearest } from './spelling.js';
import type { InventoryHost } from './types.js';

/**
 * The hosts that `--limit` selects, in their order: names or globs separated by commas, of which
 * those that start with `!` exclude. Each is compared with name, address and Node, ignoring case.
 */
export function limitHosts(hosts: readonly InventoryHost[], pattern: string): InventoryHost[] {
  const terms = termsOf(pattern);
  const select = (globs: readonly string[]): Set<InventoryHost> =>
    new Set(globs.flatMap((glob) => hostsMatching(hosts, glob)));
  const wanted = terms.filter((term) => !term.startsWith('!'));
  const unwanted = terms.filter((term) => term.startsWith('!')).map((term) => term.slice(1).trim());
  // An empty pattern is most likely an unset shell variable, and must not mean every host.
  const included = wanted.length === 0 && unwanted.length > 0 ? new Set(hosts) : select(wanted);
  const excluded = select(unwanted);
  const selected = hosts.filter((host) => included.has(host) && !excluded.has(host));
  if (selected.length > 0) return selected;
  throw new WproxyError(
    'limit-no-match',
    `--limit "${pattern}" leaves no host`,
    'Give names or globs separated by commas. `wproxy config` lists the hosts.',
  );
}

export function isNamedBy(host: InventoryHost, pattern: string): boolean {
  return termsOf(pattern.toLowerCase()).some((term) => labelsOf(host).includes(term));
}

function termsOf(pattern: string): string[] {
  return pattern.split(',').flatMap((term) => term.trim() || []);
}

function labelsOf({ name, node = name, ssh }: InventoryHost): string[] {
  return [name, node, ssh.address].map((label) => label.toLowerCase());
}

function hostsMatching(hosts: readonly InventoryHost[], glob: string): InventoryHost[] {
  const matching = hosts.filter((host) =>
    labelsOf(host).some((label) => matchesGlob(glob.toLowerCase(), label)),
  );
  if (matching.length > 0) return matching;
  const names = hosts.map((host) => host.name);
  throw new WproxyError(
    'limit-no-match',
    `--limit: "${glob}" matches no host`,
    `The nearest names are ${nearest(glob, names, 3).join(', ')}.`,
  );
}

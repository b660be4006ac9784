import { WproxyError } from '../support/errors.js';
import { matchesGlob } from '../support/glob.js';
import { getOrCreate } from '../support/maps.js';
import { suggestion } from '../support/spelling.js';
import type { InventoryHost } from './types.js';

/** Marks a label selector: an operator or a `/`. A bare word is a name, so a typo is an error. */
const SELECTOR_SIGN = /[=<>(/]|\s(not)?in\b/;

export interface Limit {
  /** The hosts that the names and globs select, in the inventory's order. */
  readonly hosts: readonly InventoryHost[];
  /** The hosts whose exact name, Node or address is given. */
  readonly named: ReadonlySet<InventoryHost>;
  /** A label selector that narrows `hosts` further. */
  readonly selector: string | null;
}

/**
 * Reads `--limit`: names, globs and label requirements separated by commas. Names and globs are
 * compared with name, address and Node, ignoring case, and those that start with `!` exclude.
 */
export function readLimit(all: readonly InventoryHost[], pattern: string): Limit {
  const index = new HostIndex(all);
  const { wanted, unwanted, requirements } = sortTerms(pattern, index);
  const select = (globs: readonly string[]): Set<InventoryHost> =>
    new Set(globs.flatMap((glob) => index.require(glob)));
  // An empty pattern is most likely an unset shell variable, and must not mean every host.
  const onlyNarrows = wanted.length === 0 && unwanted.length + requirements.length > 0;
  const included = onlyNarrows ? new Set(all) : select(wanted);
  const excluded = select(unwanted);
  const hosts = all.filter((host) => included.has(host) && !excluded.has(host));
  if (hosts.length === 0) {
    throw new WproxyError(
      'limit-no-match',
      `--limit "${pattern}" leaves no host`,
      'Give names, globs or label selectors separated by commas. `wproxy config` lists the hosts.',
    );
  }
  const named = new Set(wanted.flatMap((name) => index.called(name)));
  return { hosts, named, selector: requirements.join(',') || null };
}

function sortTerms(
  pattern: string,
  index: HostIndex,
): Record<'wanted' | 'unwanted' | 'requirements', string[]> {
  const [wanted, unwanted, requirements]: [string[], string[], string[]] = [[], [], []];
  let isInSet = false;
  for (const term of pattern.split(',').map((each) => each.trim())) {
    const glob = term.replace(/^!\s*/, '');
    // A host's name may hold any character, so whatever matches a host is a name.
    if (isInSet || (SELECTOR_SIGN.test(term) && index.matching(glob).length === 0)) {
      requirements.push(term);
      isInSet = (isInSet || term.includes('(')) && !term.includes(')');
    } else if (term !== '') (glob === term ? wanted : unwanted).push(glob);
  }
  return { wanted, unwanted, requirements };
}

class HostIndex {
  readonly #byAlias = new Map<string, InventoryHost[]>();

  constructor(private readonly hosts: readonly InventoryHost[]) {
    for (const host of hosts) {
      for (const alias of new Set([host.name, host.node ?? host.name, host.ssh.address])) {
        getOrCreate(this.#byAlias, alias.toLowerCase(), () => []).push(host);
      }
    }
  }

  called(name: string): InventoryHost[] {
    return this.#byAlias.get(name.toLowerCase()) ?? [];
  }

  matching(glob: string): InventoryHost[] {
    if (!/[*?]/.test(glob)) return this.called(glob);
    const pattern = glob.toLowerCase();
    return [...this.#byAlias].flatMap(([alias, hosts]) =>
      matchesGlob(pattern, alias) ? hosts : [],
    );
  }

  require(glob: string): InventoryHost[] {
    const matching = this.matching(glob);
    if (matching.length > 0) return matching;
    const names = this.hosts.map((host) => host.name);
    throw new WproxyError(
      'limit-no-match',
      `--limit: "${glob}" matches no host`,
      `${suggestion(glob, names)}\`wproxy config\` lists the hosts.`,
    );
  }
}

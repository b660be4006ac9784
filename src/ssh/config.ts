import { getOrCreate } from '../support/maps.js';
import type { Block, Directive, Keyword } from './config-file.js';
import { isLiteral, matchesList } from './patterns.js';
import { expand } from './tokens.js';

export interface HostQuery {
  /** The name as typed. */
  readonly alias: string;
  /** Set when the configuration has no say in it. */
  readonly user?: string;
  readonly defaultUser: string;
  readonly localUser: string;
}

export interface HostOptions {
  readonly address: string;
  readonly user: string;
  /** For each keyword the first directive that applies, which is the one that counts. */
  readonly first: ReadonlyMap<Keyword, Directive>;
  readonly identityFiles: readonly Directive[];
  /** Match lines that might apply, but that wproxy does not evaluate. */
  readonly undecided: readonly Directive[];
}

type Verdict = boolean | 'undecided';

/** Answers which options apply to a host, by OpenSSH's rules. Runs nothing, resolves nothing. */
export class SshConfig {
  readonly #blocks: readonly Block[];
  // Positions in #blocks, so that a host is not compared with thousands of others' Host lines.
  readonly #byName = new Map<string, number[]>();
  readonly #general: number[] = [];

  constructor(blocks: readonly Block[]) {
    this.#blocks = blocks;
    blocks.forEach(({ conditions }, position) => {
      const named = conditions.find(
        ({ keyword, values }) => keyword === 'host' && values.every(isLiteral),
      );
      if (!named) this.#general.push(position);
      for (const name of new Set(named?.values.map(lowerCase))) {
        getOrCreate(this.#byName, name, () => []).push(position);
      }
    });
  }

  lookUp(query: HostQuery): HostOptions {
    const first = new Map<Keyword, Directive>();
    const identityFiles: Directive[] = [];
    const undecided = new Set<Directive>();
    // A condition is judged once, where it stands: options that follow must not change it.
    const verdicts = new Map<Directive, Verdict>();
    const verdictOf = (condition: Directive): Verdict =>
      getOrCreate(verdicts, condition, () => judge(condition, query, first));

    for (const { conditions, directives } of this.#candidates(query.alias)) {
      if (conditions.some((condition) => verdictOf(condition) === false)) continue;
      const doubtful = conditions.find((condition) => verdictOf(condition) === 'undecided');
      for (const directive of directives) {
        const { keyword } = directive;
        if (doubtful) undecided.add(doubtful);
        else if (keyword === 'identityfile') identityFiles.push(directive);
        else if (!isSettled(keyword, first)) first.set(keyword, directive);
      }
    }
    return { ...identity(query, first), first, identityFiles, undecided: [...undecided] };
  }

  #candidates(alias: string): Block[] {
    return [...this.#general, ...(this.#byName.get(lowerCase(alias)) ?? [])]
      .sort((a, b) => a - b)
      .flatMap((position) => this.#blocks[position] ?? []);
  }
}

function isSettled(keyword: Keyword, first: HostOptions['first']): boolean {
  return keyword === 'proxyjump' || keyword === 'proxycommand'
    ? first.has('proxyjump') || first.has('proxycommand')
    : first.has(keyword);
}

function identity(
  query: HostQuery,
  first: HostOptions['first'],
): { address: string; user: string } {
  const hostName = first.get('hostname');
  // OpenSSH reads CORP\\admin as CORP\admin.
  const configuredUser = first.get('user')?.values[0].replaceAll('\\\\', '\\');
  return {
    address: (hostName && expand(hostName, { h: query.alias })[0]) ?? query.alias,
    user: query.user ?? configuredUser ?? query.defaultUser,
  };
}

function judge(condition: Directive, query: HostQuery, first: HostOptions['first']): Verdict {
  if (condition.keyword === 'host') return matchesIgnoringCase(condition.values, query.alias);
  const { address, user } = identity(query, first);
  const subjects = new Map([
    ['host', address],
    ['originalhost', query.alias],
    ['user', user],
    ['localuser', query.localUser],
  ]);
  const words = [...condition.values];
  let verdict: Verdict = true;
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    const criterion = lowerCase(word).replace(/^!/, '');
    const patterns = ['all', 'canonical', 'final'].includes(criterion) ? '' : (words.shift() ?? '');
    const subject = subjects.get(criterion);
    if (subject === undefined && criterion !== 'all') {
      verdict = 'undecided';
      continue;
    }
    const holds = subject === undefined || matchesIgnoringCase(patterns.split(','), subject);
    if (holds === word.startsWith('!')) return false;
  }
  return verdict;
}

function matchesIgnoringCase(patterns: readonly string[], text: string): boolean {
  return matchesList(patterns.map(lowerCase), lowerCase(text));
}

function lowerCase(text: string): string {
  return text.toLowerCase();
}

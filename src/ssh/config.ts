import { getOrCreate } from '../support/maps.js';
import type { Block } from './config-file.js';
import { isOn, type Directive, type Keyword } from './directives.js';
import { isLiteral, matchesList } from './patterns.js';
import { expand } from './tokens.js';

export interface HostQuery {
  /** The name as typed. */
  readonly alias: string;
  /** If set, this overrides the configuration's User. */
  readonly user?: string;
  /** Options from a command line. They override the configuration. */
  readonly options?: readonly Directive[];
  readonly defaultUser: string;
  readonly localUser: string;
}

export interface HostOptions {
  readonly address: string;
  readonly user: string;
  /** The first directive that applies, for each keyword. OpenSSH ignores later ones. */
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
  readonly #hasMatchFinal: boolean;

  constructor(blocks: readonly Block[]) {
    this.#blocks = blocks;
    blocks.forEach(({ conditions }, position) => {
      const named = conditions.find(
        ({ keyword, values }) => keyword === 'host' && values.every(isLiteral),
      );
      if (!named) this.#general.push(position);
      for (const name of new Set(named?.values)) {
        getOrCreate(this.#byName, name, () => []).push(position);
      }
    });
    this.#hasMatchFinal = blocks
      .flatMap(({ conditions }) => conditions.filter(({ keyword }) => keyword === 'match'))
      .some((match) => criteriaOf(match).some(({ name }) => name === 'final'));
  }

  lookUp(query: HostQuery): HostOptions {
    const search = new Search(query);
    search.apply(this.#candidates(query.alias));
    if (this.#hasMatchFinal || isOn(search.first.get('canonicalizehostname'))) {
      search.apply(this.#candidates(search.settleAddress()));
    }
    const { address, user, first, identityFiles, undecided } = search;
    return { address, user, first, identityFiles, undecided: [...undecided] };
  }

  #candidates(name: string): Block[] {
    return [...this.#general, ...(this.#byName.get(name) ?? [])]
      .sort((a, b) => a - b)
      .flatMap((position) => this.#blocks[position] ?? []);
  }
}

/** Collects one host's options, reading the configuration from the top down. */
class Search {
  readonly first = new Map<Keyword, Directive>();
  readonly identityFiles: Directive[] = [];
  readonly undecided = new Set<Directive>();
  /** Set for the final pass, in which Host lines are compared with this and not with the alias. */
  #settledAddress: string | undefined;

  constructor(private readonly query: HostQuery) {
    for (const option of query.options ?? []) this.#take(option);
  }

  get address(): string {
    const hostName = this.first.get('hostname');
    const { alias } = this.query;
    if (!hostName) return alias;
    return expand(hostName.values[0], hostName.where, { h: alias }).toLowerCase();
  }

  get user(): string {
    return this.query.user ?? this.first.get('user')?.values[0] ?? this.query.defaultUser;
  }

  settleAddress(): string {
    return (this.#settledAddress = this.address.toLowerCase());
  }

  apply(blocks: readonly Block[]): void {
    // A condition is judged once, where it stands: options that follow must not change it.
    const verdicts = new Map<Directive, Verdict>();
    const verdictOf = (condition: Directive): Verdict =>
      getOrCreate(verdicts, condition, () => this.#judge(condition));
    for (const { conditions, directives } of blocks) {
      if (conditions.some((condition) => verdictOf(condition) === false)) continue;
      const doubtful = conditions.find((condition) => verdictOf(condition) === 'undecided');
      if (!doubtful) directives.forEach((directive) => this.#take(directive));
      else if (directives.length > 0) this.undecided.add(doubtful);
    }
  }

  #take(directive: Directive): void {
    const { keyword } = directive;
    if (keyword === 'identityfile') this.identityFiles.push(directive);
    else if (!this.#isSettled(keyword)) this.first.set(keyword, directive);
  }

  #isSettled(keyword: Keyword): boolean {
    if (keyword === 'hostname' && this.#settledAddress !== undefined) return true;
    if (keyword === 'proxyjump' && this.first.has('proxycommand')) return true;
    if (keyword === 'proxycommand' && isOn(this.first.get('proxyjump'))) return true;
    return this.first.has(keyword);
  }

  #judge(condition: Directive): Verdict {
    if (condition.keyword === 'host') {
      return matchesList(condition.values, this.#settledAddress ?? this.query.alias);
    }
    const verdicts = criteriaOf(condition).map(({ name, patterns, isNegated }) => {
      const holds = this.#holds(name, patterns);
      return holds === 'undecided' ? holds : holds !== isNegated;
    });
    return !verdicts.includes(false) && (verdicts.includes('undecided') ? 'undecided' : true);
  }

  #holds(criterion: string, patterns: string): Verdict {
    const matchesHost = (name: string): boolean =>
      matchesList(patterns.toLowerCase().split(','), name.toLowerCase());
    switch (criterion) {
      case 'all':
        return true;
      case 'canonical':
      case 'final':
        return this.#settledAddress !== undefined;
      case 'host':
        return matchesHost(this.address);
      case 'originalhost':
        return matchesHost(this.query.alias);
      case 'user':
        return matchesList(patterns.split(','), this.user);
      case 'localuser':
        return matchesList(patterns.split(','), this.query.localUser);
      default:
        return 'undecided';
    }
  }
}

/** Splits a Match line into its criteria. `Match !host a,b user=c final` has three. */
function criteriaOf(match: Directive): { name: string; patterns: string; isNegated: boolean }[] {
  const words = [...match.values];
  const criteria = [];
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    const [, negation, typed = '', attached] = /^(!?)([^=]*)(?:=(.*))?/s.exec(word) ?? [];
    const name = typed.toLowerCase();
    const patterns = /^(all|canonical|final)$/.test(name) ? '' : (attached ?? words.shift() ?? '');
    criteria.push({ name, patterns, isNegated: negation === '!' });
  }
  return criteria;
}

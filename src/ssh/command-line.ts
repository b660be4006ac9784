// Finds the options in an `ssh` command, as a ProxyCommand or Ansible gives it. Runs nothing.
import { parseArgs } from 'node:util';
import { parseDestination, type Destination } from './destination.js';
import { parseDirective, splitWords, type Directive, type Keyword } from './directives.js';

export interface Hop extends Destination {
  /** Options from its command line. They override the configuration. */
  readonly options?: readonly Directive[];
  /** The configuration that `-F` names. */
  readonly config?: string;
}

export interface SshArguments extends Required<Pick<Hop, 'options'>>, Pick<Hop, 'config'> {
  /** The `host:port` of `-W`. */
  readonly forward?: string;
  /** The destination, then the remote command. */
  readonly operands: readonly string[];
}

const FLAGS_WITH_VALUE = 'BbcDEeFIiJLlmOoPpQRSWw'.split('');
const SHORT_FOR: Readonly<Record<string, Keyword>> = {
  i: 'identityfile',
  J: 'proxyjump',
  l: 'user',
  p: 'port',
};

export function parseSshArguments(words: readonly string[], where: string): SshArguments {
  const { tokens, positionals } = parseArgs({
    args: [...words],
    options: Object.fromEntries(FLAGS_WITH_VALUE.map((flag) => [flag, { type: 'string' }])),
    strict: false,
    tokens: true,
  });
  const flags = tokens.filter((token) => token.kind === 'option');
  const options = flags.flatMap(({ name, value = '' }): Directive | [] => {
    const keyword = SHORT_FOR[name];
    if (keyword) return { keyword, values: [value], where };
    return (name === 'o' ? parseDirective(value, where) : undefined) ?? [];
  });
  const valueOf = (flag: string): string | undefined =>
    flags.findLast(({ name }) => name === flag)?.value;
  return {
    // Drops UserKnownHostsFile=/dev/null and the like, because wproxy always checks host keys.
    options: options.filter(({ values }) => values[0] !== '/dev/null'),
    config: valueOf('F'),
    forward: valueOf('W'),
    operands: positionals,
  };
}

/**
 * Reads `ssh -W TO HOST` and `ssh HOST nc TO PORT`, which do what a jump host does. Undefined for
 * any other command, and for one that needs a shell.
 */
export function parseProxyCommand(
  command: string,
  where: string,
): { hop: Hop; forward: string; isNetcat: boolean } | undefined {
  const plain = command.replace(/^exec\s+|\s+2> ?\/dev\/null$/g, '');
  const [program = '', ...words] = /[`$|&;<>]/.test(plain) ? [] : (splitWords(plain) ?? []);
  if (!/(^|[\\/])ssh(\.exe)?$/i.test(program)) return undefined;
  const { options, config, operands, ...flags } = parseSshArguments(words, where);
  const [typed = '', ...remote] = operands;
  const netcat = /^(?:exec )?(?:\S*\/)?(?:nc|ncat|netcat) (\S+) (\S+)$/.exec(remote.join(' '));
  const forward = flags.forward ?? netcat?.slice(1).join(':');
  const destination = parseDestination(typed);
  if (!destination || forward === undefined) return undefined;
  // If both `-l a` and `b@host` are given, the one that comes first wins.
  const before = parseSshArguments(words.slice(0, words.lastIndexOf(typed)), where).options;
  const isSet = (keyword: Keyword): boolean => before.some((it) => it.keyword === keyword);
  const { address, user, port } = destination;
  const login = { user: isSet('user') ? undefined : user, port: isSet('port') ? undefined : port };
  return { hop: { address, ...login, options, config }, forward, isNetcat: !flags.forward };
}

import { homedir } from 'node:os';
import { join } from 'node:path';
import { WproxyError } from '../support/errors.js';
import { resolvePath } from '../support/files.js';
import { getOrCreate } from '../support/maps.js';
import { configError, isFile, readConfigBlocks, type Directive } from './config-file.js';
import { SshConfig, type HostOptions } from './config.js';
import { parseJumpHosts, type Destination as Hop } from './destination.js';
import { parsePort } from '../support/endpoint.js';
import { expand, localTokens, type Tokens } from './tokens.js';
import type { SshRequest, SshTarget } from './types.js';

const DEFAULT_PORT = 22;
const DEFAULT_USER = 'Administrator';
const DEFAULT_KEYS = ['id_ed25519', 'id_ecdsa', 'id_rsa', 'id_ed25519_sk', 'id_ecdsa_sk'];
const MAX_JUMPS = 8;

const NOT_HONOURED = [
  ['proxycommand', 'wproxy runs no ProxyCommand and connects directly; use ProxyJump'],
  ['certificatefile', 'wproxy cannot log in with a CertificateFile; use a plain key'],
  ['canonicalizehostname', 'wproxy ignores CanonicalizeHostName; give the full host name'],
] as const;
const UNDECIDED =
  'wproxy skips this Match block: it runs no commands, and evaluates only all, host, ' +
  'originalhost, user and localuser';

/** Fills in what the requests leave out, from the OpenSSH configuration and then the defaults. */
export async function resolveTargets(
  requests: readonly SshRequest[],
): Promise<{ targets: SshTarget[]; warnings: string[] }> {
  const resolver = new Resolver(await existing(DEFAULT_KEYS.map(inSshFolder)));
  const configs = new Map<SshRequest['config'], Promise<SshConfig>>();
  const targets: SshTarget[] = [];
  for (const request of requests) {
    const config = await getOrCreate(configs, request.config, () => loadConfig(request.config));
    targets.push(resolver.node({ request, config }));
  }
  return { targets, warnings: [...resolver.warnings(), ...(await missingKeys(targets))] };
}

interface Scope {
  readonly request: SshRequest;
  readonly config: SshConfig;
}

/** A host as the configuration describes it, before defaults. */
interface Configured {
  readonly target: Omit<SshTarget, 'privateKeys' | 'knownHosts'>;
  readonly privateKeys: readonly string[];
  readonly knownHosts?: readonly string[];
  readonly hops: () => Hop[];
}

class Resolver {
  readonly #local = localTokens();
  readonly #defaultKnownHosts = [inSshFolder('known_hosts')];
  readonly #defaultKeys: readonly string[];
  readonly #hostsByWarning = new Map<string, Set<string>>();

  constructor(defaultKeys: readonly string[]) {
    this.#defaultKeys = defaultKeys;
  }

  node(scope: Scope): SshTarget {
    const { request } = scope;
    const { privateKey, knownHosts, proxyJump, password } = request;
    const host = this.#configured(scope, request, DEFAULT_USER);
    const hops = proxyJump === undefined ? host.hops() : hopsOf(proxyJump, 'ssh.proxyJump');
    return {
      ...host.target,
      password,
      privateKeys: privateKey ? [privateKey] : this.#orDefaultKeys(host.privateKeys),
      knownHosts: knownHosts ? [knownHosts] : (host.knownHosts ?? this.#defaultKnownHosts),
      jump: this.#jump(scope, hops, [request.address]),
    };
  }

  warnings(): string[] {
    return [...this.#hostsByWarning].map(([warning, hosts]) => {
      const [first = ''] = hosts;
      return `${warning} (${first}${hosts.size > 1 ? ` and ${hosts.size - 1} more` : ''})`;
    });
  }

  /** A jump host gets the inventory's key and known_hosts beside its own, but never the password. */
  #jump(scope: Scope, hops: readonly Hop[], behind: readonly string[]): SshTarget | undefined {
    const hop = hops.at(-1);
    if (!hop) return undefined;
    const route = [...behind, hop.address];
    if (behind.length > MAX_JUMPS) throw jumpLoop(route);
    const { privateKey, knownHosts } = scope.request;
    const host = this.#configured(scope, hop, this.#local.u);
    return {
      ...host.target,
      privateKeys: union(this.#orDefaultKeys(host.privateKeys), privateKey ? [privateKey] : []),
      knownHosts: knownHosts
        ? union([knownHosts], host.knownHosts ?? [])
        : (host.knownHosts ?? this.#defaultKnownHosts),
      // As in OpenSSH, only the first hop of a chain follows a ProxyJump of its own.
      jump: this.#jump(scope, hops.length > 1 ? hops.slice(0, -1) : host.hops(), route),
    };
  }

  #configured({ request, config }: Scope, hop: Hop, defaultUser: string): Configured {
    const alias = hop.address;
    const options = config.lookUp({ alias, user: hop.user, defaultUser, localUser: this.#local.u });
    this.#noteIgnored(alias, options, hop === request && request.proxyJump !== undefined);
    const { address, user, first } = options;
    const port = hop.port ?? portOf(first.get('port'));
    const hostKeyAlias = first.get('hostkeyalias')?.values[0];
    const remote = { h: address, k: hostKeyAlias ?? alias, n: alias, p: String(port), r: user };
    const tokens = { ...this.#local, ...remote };
    const knownHosts = first.get('userknownhostsfile');
    const jump = first.get('proxyjump');
    return {
      target: {
        address,
        port,
        user,
        hostKeyAlias,
        identitiesOnly: isOn(first.get('identitiesonly')),
        passphrase: request.passphrase,
        hostKeyChecking: request.hostKeyChecking ?? 'strict',
        connectTimeoutMs: request.connectTimeoutMs,
      },
      privateKeys: union(options.identityFiles.flatMap((file) => pathsOf(file, tokens))),
      knownHosts: knownHosts && pathsOf(knownHosts, tokens),
      hops: () => (jump ? hopsOf(expand(jump, tokens).join(), `${jump.where}: ProxyJump`) : []),
    };
  }

  #noteIgnored(alias: string, { first, undecided }: HostOptions, routeGiven: boolean): void {
    const note = ({ where }: Directive, text: string): void => {
      getOrCreate(this.#hostsByWarning, `${where}: ${text}`, () => new Set()).add(alias);
    };
    for (const match of undecided) note(match, UNDECIDED);
    for (const [keyword, text] of NOT_HONOURED) {
      const directive = first.get(keyword);
      if (isOn(directive) && !(routeGiven && keyword === 'proxycommand')) note(directive, text);
    }
  }

  #orDefaultKeys(keys: readonly string[]): readonly string[] {
    return keys.length > 0 ? keys : this.#defaultKeys;
  }
}

async function loadConfig(path: SshRequest['config']): Promise<SshConfig> {
  const [file] = path === undefined ? await existing([inSshFolder('config')]) : [path];
  return new SshConfig(file ? await readConfigBlocks(file) : []);
}

async function missingKeys(targets: readonly SshTarget[]): Promise<string[]> {
  const keysOf = ({ privateKeys, jump }: SshTarget): string[] => [
    ...privateKeys,
    ...(jump ? keysOf(jump) : []),
  ];
  const named = union(targets.flatMap(keysOf));
  const found = new Set(await existing(named));
  return named.filter((key) => !found.has(key)).map((key) => `Cannot find the SSH key ${key}`);
}

function portOf(directive: Directive | undefined): number {
  if (!directive) return DEFAULT_PORT;
  const port = parsePort(directive.values[0]);
  if (port !== undefined) return port;
  throw configError(directive.where, 'Port is not a number from 1 to 65535', 'Mend that line.');
}

function pathsOf(directive: Directive, tokens: Tokens): string[] {
  if (directive.values[0].toLowerCase() === 'none') return [];
  return expand(directive, tokens).map((path) => resolvePath('.', path));
}

function hopsOf(text: string, origin: string): Hop[] {
  const hops = parseJumpHosts(text);
  if (hops) return hops;
  throw new WproxyError(
    'ssh-jump-invalid',
    `${origin} is not a list of jump hosts`,
    'Write [user@]host[:port], several separated by commas, or none. It takes no password.',
  );
}

function jumpLoop(route: readonly string[]): WproxyError {
  return new WproxyError(
    'ssh-jump-invalid',
    `The jump hosts form a loop, or a chain of over ${MAX_JUMPS}: ${route.slice(0, 4).join(' via ')} via …`,
    'Give the jump host "ProxyJump none" in the SSH configuration, above any "Host *".',
  );
}

function isOn(directive: Directive | undefined): directive is Directive {
  return directive !== undefined && !/^(no|none|false)$/i.test(directive.values[0]);
}

async function existing(paths: readonly string[]): Promise<string[]> {
  const found = await Promise.all(paths.map(isFile));
  return paths.filter((_, index) => found[index]);
}

function inSshFolder(name: string): string {
  return join(homedir(), '.ssh', name);
}

function union(...lists: (readonly string[])[]): string[] {
  return [...new Set(lists.flat())];
}

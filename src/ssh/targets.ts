import { homedir } from 'node:os';
import { join } from 'node:path';
import { parsePort } from '../support/endpoint.js';
import { WproxyError } from '../support/errors.js';
import { resolvePath } from '../support/files.js';
import { getOrCreate } from '../support/maps.js';
import type { Hop } from './command-line.js';
import { inSshFolder, isFile, readConfigBlocks } from './config-file.js';
import { SshConfig, type HostOptions } from './config.js';
import { configError, isOn, type Directive, type Keyword } from './directives.js';
import { listedHops, routeOf, type Route } from './jump-hosts.js';
import { accountHome, localTokens, pathsOf, type Tokens } from './tokens.js';
import type { OpenSshSetup, SshRequest, SshTarget } from './types.js';

const DEFAULT_PORT = 22;
const DEFAULT_USER = 'Administrator';
const DEFAULT_KEYS = ['id_ed25519', 'id_ecdsa', 'id_rsa', 'id_ed25519_sk', 'id_ecdsa_sk'];
const SYSTEM_FOLDER = join(process.env.ProgramData ?? '/etc', 'ssh');
const MAX_JUMPS = 8;

const NEED_OPENSSH = [
  'certificatefile',
  'pkcs11provider',
  'gssapiauthentication',
  'hostbasedauthentication',
  'knownhostscommand',
] as const;
const UNDECIDED = "wproxy skips this: it needs OpenSSH's ssh, and ssh -G gave no answer";

/** Fills in what the requests leave out, from the OpenSSH configuration and then the defaults. */
export async function resolveTargets(
  requests: readonly SshRequest[],
): Promise<{ targets: SshTarget[]; warnings: string[] }> {
  const resolver = new Resolver();
  const targets: SshTarget[] = [];
  for (const request of requests) targets.push(await resolver.node(request));
  return { targets, warnings: [...resolver.warnings(), ...missingKeys(targets)] };
}

/** A host as the configuration describes it, before the inventory's key and known_hosts. */
interface Configured {
  readonly target: Omit<SshTarget, 'knownHosts'>;
  readonly knownHosts?: readonly string[];
  /** The way to this host, by `option` or else by the configuration. */
  readonly route: (option?: Directive) => Route;
}

class Resolver {
  readonly #local = localTokens();
  readonly #defaults = {
    config: [inSshFolder('config')].find(isFile) ?? null,
    privateKeys: DEFAULT_KEYS.map(inSshFolder).filter(isFile),
    knownHosts: [inSshFolder('known_hosts'), ...[inSshFolder('known_hosts2')].filter(isFile)],
    globalKnownHosts: ['ssh_known_hosts', 'ssh_known_hosts2'].map((it) => join(SYSTEM_FOLDER, it)),
  };
  readonly #isAccountHome = homedir() === accountHome();
  readonly #configs = new Map<string | null, Promise<SshConfig>>();
  readonly #hostsByWarning = new Map<string, Set<string>>();

  async node(request: SshRequest): Promise<SshTarget> {
    const { address, user, port, privateKey, knownHosts, proxyJump, jumpOption, password } =
      request;
    const host = await this.#configured(request, { address, user, port }, DEFAULT_USER);
    const fromAnsible = jumpOption && host.route(jumpOption);
    const { hops, proxyCommand }: Route =
      proxyJump === undefined || (fromAnsible && !isOnlyProgram(fromAnsible))
        ? (fromAnsible ?? host.route())
        : { hops: listedHops(proxyJump, 'ssh.proxyJump') };
    const files = knownHosts ? [knownHosts] : (host.knownHosts ?? this.#defaults.knownHosts);
    return {
      ...host.target,
      password,
      privateKeys: privateKey ? [privateKey] : host.target.privateKeys,
      // A password goes only to a key that is on record, and /dev/null keeps none.
      knownHosts: password && files[0] === '/dev/null' ? this.#defaults.knownHosts : files,
      jump: await this.#jump(request, hops, [address]),
      proxyCommand,
    };
  }

  warnings(): string[] {
    return [...this.#hostsByWarning].map(([warning, hosts]) => {
      const [first = ''] = hosts;
      return `${warning} (${first}${hosts.size > 1 ? ` and ${hosts.size - 1} more` : ''})`;
    });
  }

  /** A jump host gets the inventory's key and known_hosts beside its own, but never the password. */
  async #jump(
    node: SshRequest,
    hops: readonly Hop[],
    behind: readonly string[],
  ): Promise<SshTarget | undefined> {
    const hop = hops.at(-1);
    if (!hop) return undefined;
    const route = [...behind, hop.address];
    if (behind.length > MAX_JUMPS) throw jumpLoop(route);
    const request = hop.config ? { ...node, config: configNamed(hop.config) } : node;
    const { privateKey, knownHosts } = request;
    const host = await this.#configured(request, hop, this.#local.u);
    // As in OpenSSH, only the first hop of a chain follows a route of its own.
    const before: Route = hops.length > 1 ? { hops: hops.slice(0, -1) } : host.route();
    return {
      ...host.target,
      // A jump host is not a Node, so its key stays in known_hosts.
      ...(request.hostKeyChecking === 'per-node' && { hostKeyChecking: 'strict' }),
      privateKeys: union(host.target.privateKeys, privateKey ? [privateKey] : []),
      knownHosts: knownHosts
        ? union([knownHosts], host.knownHosts ?? [])
        : (host.knownHosts ?? this.#defaults.knownHosts),
      jump: await this.#jump(request, before.hops, route),
      proxyCommand: before.proxyCommand,
    };
  }

  async #configured(request: SshRequest, hop: Hop, defaultUser: string): Promise<Configured> {
    const alias = hop.address;
    const setup = { alias, config: this.#configForOpenSsh(request), options: hop.options };
    const options = await this.#options(request, hop, defaultUser, setup);
    const { address, user, first, identityFiles } = options;
    const isNeeded = NEED_OPENSSH.some((keyword) => isOn(first.get(keyword)));
    const use = request.client === 'openssh' ? 'always' : isNeeded ? 'first' : undefined;
    const port = hop.port ?? portOf(first.get('port'));
    const hostKeyAlias = first.get('hostkeyalias')?.values[0];
    const h = address.toLowerCase();
    const tokens = { ...this.#local, h, k: hostKeyAlias ?? alias, n: alias, p: `${port}`, r: user };
    const paths = (keyword: Keyword): string[] | undefined => {
      const directive = first.get(keyword);
      return directive && pathsOf(directive, tokens);
    };
    return {
      target: {
        address,
        port,
        user,
        hostKeyAlias,
        privateKeys:
          identityFiles.length > 0
            ? union(identityFiles.flatMap((file) => pathsOf(file, tokens)))
            : this.#defaults.privateKeys,
        identitiesOnly: isOn(first.get('identitiesonly')),
        agent: agentOf(first.get('identityagent'), tokens),
        passphrase: request.passphrase,
        globalKnownHosts: paths('globalknownhostsfile') ?? this.#defaults.globalKnownHosts,
        revokedHostKeys: paths('revokedhostkeys')?.[0],
        hostKeyChecking: request.hostKeyChecking ?? 'strict',
        openssh: { ...setup, address, use },
        connectTimeoutMs: request.connectTimeoutMs,
      },
      knownHosts: paths('userknownhostsfile'),
      route: (option = first.get('proxycommand') ?? first.get('proxyjump')) =>
        option ? routeOf(option, tokens) : { hops: [] },
    };
  }

  /** What wproxy cannot evaluate, such as `Match exec`, it leaves to ssh. */
  async #options(
    request: SshRequest,
    hop: Hop,
    defaultUser: string,
    setup: Omit<OpenSshSetup, 'address'>,
  ): Promise<HostOptions> {
    const localUser = this.#local.u;
    const config = await this.#config(request.config);
    const own = config.lookUp({ ...hop, alias: setup.alias, defaultUser, localUser });
    const open = [...own.undecided, ...[own.first.get('canonicalizehostname')].filter(isOn)];
    if (open.length === 0 && request.client !== 'openssh') return own;
    const { evaluate } = await import('./openssh/evaluate.js');
    const answer = await evaluate(setup, hop).catch(() => undefined);
    // ssh does not say whether the local user is only its default.
    if (answer) return answer.user === localUser ? { ...answer, user: own.user } : answer;
    for (const { where } of open) {
      getOrCreate(this.#hostsByWarning, `${where}: ${UNDECIDED}`, () => new Set()).add(setup.alias);
    }
    return own;
  }

  /** With `-F`, ssh does not read the system's file, so it is given only where it is needed. */
  #configForOpenSsh({ config }: SshRequest): string | undefined {
    if (config !== undefined) return config ?? 'none';
    return this.#isAccountHome ? undefined : (this.#defaults.config ?? 'none');
  }

  #config(path = this.#defaults.config): Promise<SshConfig> {
    const load = async (): Promise<SshConfig> =>
      new SshConfig(path === null ? [] : await readConfigBlocks(path));
    return getOrCreate(this.#configs, path, load);
  }
}

function isOnlyProgram({ hops, proxyCommand }: Route): boolean {
  return proxyCommand !== undefined && hops.length === 0;
}

function configNamed(typed: string): string | null {
  return /^none$/i.test(typed) ? null : resolvePath('.', typed);
}

function missingKeys(targets: readonly SshTarget[]): string[] {
  const keysOf = ({ privateKeys, jump }: SshTarget): string[] => [
    ...privateKeys,
    ...(jump ? keysOf(jump) : []),
  ];
  const missing = union(targets.flatMap(keysOf)).filter((key) => !isFile(key));
  return missing.map((key) => `Cannot find the SSH key ${key}`);
}

function portOf(directive: Directive | undefined): number {
  if (!directive) return DEFAULT_PORT;
  const port = parsePort(directive.values[0]);
  if (port !== undefined) return port;
  throw configError(directive.where, 'Port is not a number from 1 to 65535', 'Correct that line.');
}

function agentOf(directive: Directive | undefined, tokens: Tokens): SshTarget['agent'] {
  if (!directive || directive.values[0] === 'SSH_AUTH_SOCK') return undefined;
  const variable = /^\$(\w+)$/.exec(directive.values[0])?.[1];
  return (variable ? process.env[variable] : pathsOf(directive, tokens)[0]) || null;
}

function jumpLoop(route: readonly string[]): WproxyError {
  return new WproxyError(
    'ssh-jump-invalid',
    `The jump hosts form a loop, or a chain of over ${MAX_JUMPS}: ${route.slice(0, 4).join(' via ')} via …`,
    'Give the jump host "ProxyCommand none" in the SSH configuration, above any "Host *".',
  );
}

function union(...lists: (readonly string[])[]): string[] {
  return [...new Set(lists.flat())];
}

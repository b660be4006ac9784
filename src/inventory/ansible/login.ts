import { existsSync } from 'node:fs';
import { parseSshArguments } from '../../ssh/command-line.js';
import { isUserName, parseDestination, type Destination } from '../../ssh/destination.js';
import { splitWords, type Directive, type Keyword } from '../../ssh/directives.js';
import { parsePort } from '../../support/endpoint.js';
import { isGarbled, NOT_UTF8, resolvePath } from '../../support/files.js';
import type { Flaw, ListedHost, LookUp } from '../host-entries.js';
import { refusal } from '../mistakes.js';
import { withoutUnset } from '../settings.js';
import type { Host } from './groups.js';
import type { HostVariables, Setting } from './variables.js';

/** If both spellings are set, the first in the list wins, wherever each was set. */
const SPELLINGS = {
  address: ['ansible_ssh_host', 'ansible_host'],
  user: ['ansible_ssh_user', 'ansible_user'],
  port: ['ansible_ssh_port', 'ansible_port'],
  privateKey: ['ansible_ssh_private_key_file', 'ansible_private_key_file'],
} as const;
const AS_SSH_OPTION = { user: 'user', port: 'port', privateKey: 'identityfile' } as const;
/** In the order in which Ansible passes them to ssh, where the first value counts. */
const SSH_ARGUMENTS = ['ansible_ssh_args', 'ansible_ssh_common_args', 'ansible_ssh_extra_args'];
const LOCALHOST = ['localhost', '127.0.0.1', '::1'];
const WINRM_PORTS = [5985, 5986];

type Key = keyof typeof SPELLINGS;

export interface Scope {
  readonly entry: LookUp;
  /** Where relative paths start. */
  readonly folder: string;
  readonly warn: (warning: string) => void;
}

/** Reads a host's SSH settings from its Ansible variables. */
export class LoginReader {
  readonly #flaws: Flaw[] = [];
  readonly #options: Directive[] = [];
  #config: string | undefined;

  constructor(
    private readonly scope: Scope,
    private readonly host: Host,
    private readonly variables: HostVariables,
  ) {}

  /** Undefined for a host that stands for the machine that runs Ansible. */
  read(): ListedHost | undefined {
    const { name, where } = this.host;
    const connection = this.variables.find('ansible_connection');
    const plugin = connection && 'text' in connection ? connection.text.split('.').at(-1) : '';
    if (connection && plugin === 'local') {
      if (!LOCALHOST.includes(name)) {
        this.scope.warn(`${connection.where}: hosts with a local connection are skipped.`);
      }
      return undefined;
    }
    for (const variable of SSH_ARGUMENTS) this.#readArguments(this.variables.find(variable));
    const { address = name, user } = this.#destination() ?? {};
    const ssh = withoutUnset({
      user: this.#value('user', (text) => (isUserName(text) ? text : undefined)) ?? user,
      port: this.#port(plugin),
      privateKey: this.#value('privateKey', (text) => resolvePath(this.scope.folder, text)),
      jumpOption:
        'proxyJump' in this.scope.entry.ssh ? undefined : this.#option('proxyjump', 'proxycommand'),
      config: this.#config,
    });
    return { where, name, address, ssh, flaws: this.#flaws };
  }

  #destination(): Destination | undefined {
    const parse = (text: string): Destination | undefined => {
      const destination = parseDestination(text);
      return destination?.port === undefined ? destination : undefined;
    };
    const { name, where } = this.host;
    if (isGarbled(name)) {
      throw refusal(where, `a host's name ${NOT_UTF8}`, 'Save the file as UTF-8.');
    }
    const destination = this.#value('address', parse) ?? parse(name);
    // The name goes into reports, so it must not be one that holds a password.
    if (parse(name) || (destination && /^[^\p{Cc}:=]+$/u.test(name))) return destination;
    throw refusal(where, 'this is not a host', 'Write host[:port], then its variables.');
  }

  #port(plugin: string | undefined): number | undefined {
    const { entry, warn } = this.scope;
    const setting = 'port' in entry.ssh ? undefined : this.variables.find(...SPELLINGS.port);
    if (plugin === 'winrm' || plugin === 'psrp') {
      if (setting) {
        warn(`${setting.where}: ${setting.name} is the port for WinRM, so it is not used for SSH.`);
      }
      return undefined;
    }
    const port = this.#value('port', parsePort);
    if (setting && port && WINRM_PORTS.includes(port)) {
      warn(
        `${setting.where}: ${port} is WinRM's port, and wproxy needs SSH. Set port: 22 in the entry at ${entry.where}.`,
      );
    }
    return port;
  }

  /** Undefined if the entry in wproxy's inventory sets this key, which then overrides Ansible. */
  #value<T>(key: Key, parse: (text: string) => T | undefined): T | undefined {
    if (key in this.scope.entry.ssh) return undefined;
    const setting = this.variables.find(...SPELLINGS[key]) ?? this.#fromArguments(key);
    if (!setting) {
      this.#checkCapitals(key);
      return undefined;
    }
    const value = 'text' in setting ? parse(setting.text.trim()) : undefined;
    if (value === undefined) {
      const cause = `${setting.name} ${'obstacle' in setting ? setting.obstacle : 'is not valid'}`;
      this.#flaws.push({ where: setting.where, cause, remedy: this.#remedy(key) });
    }
    return value;
  }

  #option(...keywords: readonly Keyword[]): Directive | undefined {
    return this.#options.find(({ keyword }) => keywords.includes(keyword));
  }

  #fromArguments(key: Key): Setting | undefined {
    const option = key === 'address' ? undefined : this.#option(AS_SSH_OPTION[key]);
    return (
      option && { name: `ssh's ${option.keyword}`, where: option.where, text: option.values[0] }
    );
  }

  #checkCapitals(key: Key): void {
    const typed = this.variables.findMiscased(SPELLINGS[key]);
    if (!typed) return;
    const cause = `Ansible ignores ${typed.value}, which has capital letters`;
    this.#flaws.push({ where: typed.where, cause, remedy: `Write ${typed.value.toLowerCase()}.` });
  }

  #remedy(key: Key): string {
    const { where } = this.scope.entry;
    return key === 'address'
      ? `Give it a plain value, or list each such host next to the entry at ${where}, as in { name: ${this.host.name}, address: ADDRESS, user: USER }.`
      : `Give it a plain value, or set ${key} in the entry at ${where}.`;
  }

  /** Unreadable arguments are only a warning, since the host may be reachable without them. */
  #readArguments(setting: Setting | undefined): void {
    if (!setting) return;
    const { entry, folder, warn } = this.scope;
    const { name, where } = setting;
    const passOver = (cause: string, key: 'proxyJump' | 'config'): void => {
      if (key in entry.ssh) return;
      warn(
        `${where}: ${name} ${cause}, so it is not used. If the hosts need it, set ${key} in the entry at ${entry.where}.`,
      );
    };
    const words = 'text' in setting ? splitWords(setting.text) : undefined;
    if (!words) {
      passOver('obstacle' in setting ? setting.obstacle : 'has an unclosed quote', 'proxyJump');
      return;
    }
    const { options, config } = parseSshArguments(words, where);
    this.#options.push(...options);
    const path = config && resolvePath(folder, config);
    if (path && existsSync(path)) this.#config = path;
    else if (path && config !== 'none') passOver(`names ${path}, which is missing`, 'config');
  }
}

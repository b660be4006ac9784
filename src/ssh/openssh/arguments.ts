import type { Directive } from '../directives.js';
import { shellSafe } from '../shell-safety.js';
import type { OpenSshSetup, SshTarget } from '../types.js';

/** Whatever the configuration says: keys are checked, and nothing but wproxy's command runs. */
const ALWAYS = {
  StrictHostKeyChecking: 'yes',
  NoHostAuthenticationForLocalhost: 'no',
  VerifyHostKeyDNS: 'no',
  CheckHostIP: 'no',
  UpdateHostKeys: 'no',
  ClearAllForwardings: 'yes',
  ForwardAgent: 'no',
  ForwardX11: 'no',
  Tunnel: 'no',
  AddKeysToAgent: 'no',
  PermitLocalCommand: 'no',
  RemoteCommand: 'none',
  RequestTTY: 'no',
  ProxyUseFdpass: 'no',
  NumberOfPasswordPrompts: '1',
  ServerAliveInterval: '10',
};

export type Options = Readonly<Record<string, string | false | undefined>>;

export function asArguments(options: Options): string[] {
  return Object.entries(options).flatMap(([name, value]) => (value ? `-o${name}=${value}` : []));
}

/** Ends with the destination. In ssh, the first value of an option counts. */
export function loginArguments(target: SshTarget, own: Options): string[] {
  const { address, port, user, privateKeys, agent, hostKeyAlias, revokedHostKeys } = target;
  const setup = target.openssh ?? { alias: address, address, config: 'none' };
  return [
    ...asArguments({
      ...ALWAYS,
      ...own,
      ConnectTimeout: String(Math.ceil(target.connectTimeoutMs / 1000)),
      // Only if the Node has moved, since it changes which Match blocks apply.
      HostName: address !== setup.address && literal(shellSafe(address)),
      HostKeyAlias: hostKeyAlias && quoted(hostKeyAlias),
      IdentityAgent: agent === null ? 'none' : agent && pathOption(agent),
      IdentitiesOnly: target.identitiesOnly && 'yes',
      RevokedHostKeys: revokedHostKeys && quoted(revokedHostKeys),
    }),
    ...privateKeys.map((path) => `-oIdentityFile=${pathOption(path)}`),
    ...hostArguments(setup, { user, port }),
  ];
}

/** Selects the host's part of the configuration. */
export function hostArguments(
  { alias, config, options = [] }: Omit<OpenSshSetup, 'address'>,
  { user, port }: { readonly user?: string; readonly port?: number },
): string[] {
  return [
    ...(user === undefined ? [] : ['-l', shellSafe(user)]),
    ...(port === undefined ? [] : ['-p', String(port)]),
    ...(config === undefined ? [] : ['-F', config]),
    ...options.map(typed),
    '--',
    shellSafe(alias),
  ];
}

/** ssh splits a value at spaces, and fills in `%` tokens. */
export function pathOption(path: string): string {
  return quoted(literal(path));
}

export function literal(text: string): string {
  return text.replaceAll('%', '%%');
}

function quoted(text: string): string {
  return `"${text.replace(/["\\]/g, '\\$&')}"`;
}

function typed({ keyword, values }: Directive): string {
  return `-o${keyword}=${(keyword.startsWith('proxy') ? values : values.map(quoted)).join(' ')}`;
}

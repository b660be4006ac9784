import type { SshTarget } from './types.js';

/** The file that takes a host's new key, unless its known_hosts is `none` or keeps nothing. */
export function fileForNewKeys({ knownHosts: [first] }: SshTarget): string | undefined {
  return first === '/dev/null' ? undefined : first;
}

/** The command that records a host's key. None works behind a jump host, or for a HostKeyAlias. */
export function keyscanCommand(target: SshTarget): string | undefined {
  const file = fileForNewKeys(target);
  if (target.jump || target.hostKeyAlias || file === undefined) return undefined;
  return `ssh-keyscan -p ${target.port} ${target.address} >> "${file}"`;
}

import type { SshRequest } from '../ssh/types.js';
import { Secret } from '../support/secret.js';
import type { InventoryReader } from './reader.js';
import type { SshKeys } from './schema.js';
import { withoutUnset } from './settings.js';
import type { KeyPath } from '../support/yaml/load.js';

/** The SSH settings that one place in the inventory gives, and no others. */
export type SshSettings = Partial<Omit<SshRequest, 'address'>>;

export async function readSsh(
  reader: InventoryReader,
  keys: SshKeys,
  at: KeyPath,
): Promise<SshSettings> {
  const { user, port, privateKey, knownHosts, hostKeyChecking, proxyJump, config } = keys;
  return withoutUnset({
    user,
    port,
    privateKey: privateKey && reader.path(privateKey),
    passphrase: await readSecret(reader, keys, 'passphrase', at),
    password: await readSecret(reader, keys, 'password', at),
    knownHosts: knownHosts && reader.path(knownHosts),
    hostKeyChecking,
    proxyJump,
    config: config && (/^none$/i.test(config) ? null : reader.path(config)),
    client: keys.client,
    connectTimeoutMs: keys.connectTimeout,
  });
}

async function readSecret(
  reader: InventoryReader,
  keys: SshKeys,
  key: 'password' | 'passphrase',
  at: KeyPath,
): Promise<Secret | undefined> {
  const shortKey = `${key}Env` as const;
  const [reference, fromEnv] = [keys[key], keys[shortKey]];
  let value: string | undefined;
  if (reference && fromEnv) {
    reader.refuse([...at, shortKey], `is set together with ${key}`, 'Keep one of the two.');
  } else if (reference) value = await reader.secret(reference, [...at, key]);
  else if (fromEnv) value = await reader.secret({ fromEnv }, [...at, shortKey]);
  return value === undefined ? undefined : new Secret(value);
}

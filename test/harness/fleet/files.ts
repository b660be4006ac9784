import { createHash } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import ssh2 from 'ssh2';
import { stringify } from 'yaml';
import type { ApiAccess } from './api.js';

export const KEY_FILE = 'id_ecdsa';

/** What a reset puts back, since tests edit these. */
export const FLEET_FILES = ['inventory.yaml', 'kubeconfig', 'known_hosts', KEY_FILE];

/** Both halves in OpenSSH's own formats. */
export interface KeyPair {
  readonly private: string;
  readonly public: string;
}

export interface HostEndpoint {
  readonly name: string;
  readonly address: string;
  readonly port: number;
  readonly hostKey: KeyPair;
}

export interface FleetAccess {
  readonly user: string;
  readonly clientKey: KeyPair;
  readonly hosts: readonly HostEndpoint[];
  readonly api: ApiAccess;
}

/** ECDSA, because ssh2 now and then generates an Ed25519 key that it cannot parse. */
export function newKeyPair(): KeyPair {
  return ssh2.utils.generateKeyPairSync('ecdsa', { bits: 256 });
}

/** Of a public key as in authorized_keys. */
export function fingerprintOf(publicKey: string): string {
  const bytes = Buffer.from(publicKey.split(' ')[1], 'base64');
  return `SHA256:${createHash('sha256').update(bytes).digest('base64').slice(0, -1)}`;
}

/** The address of host number `n`, counted from 1: 127.0.0.2 and up. */
export function hostAddress(n: number): string {
  return `127.0.${Math.floor((n - 1) / 250)}.${((n - 1) % 250) + 2}`;
}

export async function writeFleetFiles(dir: string, fleet: FleetAccess): Promise<void> {
  const knownHosts = fleet.hosts.map(
    ({ address, port, hostKey }) => `[${address}]:${port} ${hostKey.public.trim()}\n`,
  );
  await writeFile(join(dir, 'inventory.yaml'), inventory(fleet));
  await writeFile(join(dir, 'kubeconfig'), kubeconfig(fleet.api), { mode: 0o600 });
  await writeFile(join(dir, 'known_hosts'), knownHosts.join(''));
  await writeFile(join(dir, KEY_FILE), fleet.clientKey.private, { mode: 0o600 });
}

export function kubeconfig({ server, token, ca }: ApiAccess): string {
  // The Kubernetes client accepts a plain HTTP server only with verification turned off.
  const trust = ca
    ? { 'certificate-authority-data': Buffer.from(ca).toString('base64') }
    : { 'insecure-skip-tls-verify': true };
  return stringify({
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name: 'fleet', cluster: { server, ...trust } }],
    users: [{ name: 'admin', user: { token } }],
    contexts: [{ name: 'fleet', context: { cluster: 'fleet', user: 'admin' } }],
    'current-context': 'fleet',
  });
}

function inventory({ user, hosts }: FleetAccess): string {
  return stringify({
    cluster: { kubeconfig: './kubeconfig' },
    proxy: { source: 'openshift' },
    ssh: { user, privateKey: `./${KEY_FILE}`, knownHosts: './known_hosts', config: 'none' },
    rollout: { drainTimeout: '60s', rebootTimeout: '90s', settle: '1s', lockDuration: '6s' },
    hosts: hosts.map(({ name, address, port }) => ({ name, address, port })),
  });
}

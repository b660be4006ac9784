import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect } from 'chai';
import { createCluster } from '../../../src/kubernetes/cluster.js';
import { openTransport } from '../../../src/kubernetes/transport.js';
import type { Cluster, DrainOptions } from '../../../src/kubernetes/types.js';
import { systemClock } from '../../../src/support/clock.js';
import { WproxyError } from '../../../src/support/errors.js';
import type { Fleet } from '../fleet/types.js';
import { waitFor } from '../fleet/wait.js';
import type { Json } from '../sim/cluster/resources.js';
import { failureOf } from './failures.js';
import { PODS, STRICT } from './workloads.js';

export const NEVER = new AbortController().signal;
export const LEASES = '/apis/coordination.k8s.io/v1/namespaces/kube-system/leases';
export const LEASE = `${LEASES}/wproxy`;
export const PROXY_PATH = '/apis/config.openshift.io/v1/proxies/cluster';
export const PROXY = {
  apiVersion: 'config.openshift.io/v1',
  resource: 'proxies',
  name: 'cluster',
};

export async function connectCluster(kubeconfig: string): Promise<Cluster> {
  const transport = await openTransport({ kubeconfig, env: {} });
  return createCluster({ transport, clock: systemClock });
}

export function drainOptions(overrides: Partial<DrainOptions> = {}): DrainOptions {
  const defaults = { timeoutMs: 60_000, nodeReady: true, signal: NEVER, onProgress() {} };
  return { ...STRICT, ...defaults, ...overrides };
}

export function acquire(cluster: Cluster, identity: string, durationMs = 30_000) {
  const lock = cluster.lease({ namespace: 'kube-system', name: 'wproxy', durationMs });
  return lock.acquire(identity, { signal: NEVER, onWait() {} });
}

export async function hold(cluster: Cluster, identity: string, durationMs?: number) {
  const result = await acquire(cluster, identity, durationMs);
  return 'held' in result ? result.held : expect.fail(`${result.heldBy.identity} holds the lock`);
}

/** Counts what a watch reports until it is stopped. */
export function watching(cluster: Cluster, target: Parameters<Cluster['watch']>[0]) {
  const stopped = new AbortController();
  const seen = { changes: 0, errors: [] as unknown[], stop: () => (stopped.abort(), done) };
  const done: Promise<void> = cluster.watch(target, {
    signal: stopped.signal,
    onChange: () => seen.changes++,
    onError: (error) => seen.errors.push(error),
  });
  return seen;
}

/** The error that `work` fails with, which must carry this code. */
export async function refusal(work: Promise<unknown>, code: string): Promise<WproxyError> {
  const error = await failureOf(work);
  expect(error.code, error.message).to.equal(code);
  return error;
}

/** A call as cluster admin that must succeed. */
export async function admin(fleet: Fleet, method: string, path: string, body?: unknown) {
  const reply = await fleet.api(method, path, body);
  expect(reply.status, JSON.stringify(reply.body)).to.be.below(300);
  return reply.body as Json;
}

export async function startPod(fleet: Fleet, pod: Json): Promise<void> {
  const path = `${PODS}/${(await admin(fleet, 'POST', PODS, pod)).metadata.name}`;
  await waitFor(path, async () => (await admin(fleet, 'GET', path)).status.phase === 'Running');
}

export async function podsOn(fleet: Fleet, node: string): Promise<string[]> {
  const { items } = await admin(fleet, 'GET', `${PODS}?fieldSelector=spec.nodeName%3D${node}`);
  return items.map((pod: Json) => pod.metadata.labels.app).sort();
}

export async function writeKubeconfig(dir: string, cluster: object, user: object) {
  const path = join(dir, 'test.kubeconfig');
  const config = {
    'current-context': 'test',
    contexts: [{ name: 'test', context: { cluster: 'test', user: 'test' } }],
    clusters: [{ name: 'test', cluster }],
    users: [{ name: 'test', user }],
  };
  await writeFile(path, JSON.stringify(config));
  return path;
}

import { randomBytes } from 'node:crypto';
import { maskPasswordsIn } from '../support/secret.js';
import type { Api } from './api.js';
import type { Cluster } from './types.js';

/** Nodes have no namespace, and the server takes their Events only in this one. */
export const EVENT_NAMESPACE = 'default';

const TIMEOUT_MS = 3000;
const MAX_MESSAGE_LENGTH = 1024;

export async function recordEvent(
  api: Api,
  ...[node, { type, reason, message }]: Parameters<Cluster['recordEvent']>
): Promise<void> {
  const now = api.clock.date();
  // Timestamps have only whole seconds, so the name orders the Events within one second.
  const name = `wproxy.${now.getTime().toString(16)}.${randomBytes(4).toString('hex')}`;
  await api.once({
    verb: 'create',
    apiVersion: 'v1',
    resource: 'events',
    namespace: EVENT_NAMESPACE,
    timeoutMs: TIMEOUT_MS,
    body: {
      apiVersion: 'v1',
      kind: 'Event',
      metadata: { name, namespace: EVENT_NAMESPACE },
      involvedObject: { apiVersion: 'v1', kind: 'Node', name: node.name, uid: node.uid },
      type,
      reason,
      message: maskPasswordsIn(message).slice(0, MAX_MESSAGE_LENGTH),
      source: { component: 'wproxy' },
      firstTimestamp: now.toISOString(),
      lastTimestamp: now.toISOString(),
      count: 1,
    },
  });
}

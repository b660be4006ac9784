/** Lists, changes and watches objects in the lab's API server. */
import { createInterface } from 'node:readline';
import { setTimeout as delay } from 'node:timers/promises';
import { send, type Api, type ApiAccess } from '../fleet/api.js';

const RECONNECT_MS = 250;

/** The fields that the lab reads, of any kind of object. */
export interface Resource {
  metadata: {
    name: string;
    namespace?: string;
    uid: string;
    resourceVersion: string;
    deletionTimestamp?: string;
    finalizers?: string[];
  };
  spec?: {
    nodeName?: string;
    unschedulable?: boolean;
    containers?: { name: string; image: string }[];
  };
  status?: {
    phase?: string;
    conditions?: { type: string; status: string }[];
    nodeInfo?: { bootID: string };
    numberReady?: number;
    currentHealthy?: number;
    disruptionsAllowed?: number;
  };
}

/** Throws unless the call succeeds or answers with one of the `tolerated` statuses. */
export async function must(call: ReturnType<Api>, ...tolerated: number[]): Promise<Resource> {
  const { status, body } = await call;
  if (status < 300 || tolerated.includes(status)) return body as Resource;
  throw new Error(`The API server answered ${status}: ${JSON.stringify(body)}`);
}

export async function list(api: Api, collection: string): Promise<Resource[]> {
  return ((await must(api('GET', collection))) as unknown as { items: Resource[] }).items;
}

/** The path of an object that a cluster-wide `collection` listed. */
export function pathOf(collection: string, { metadata: { name, namespace } }: Resource): string {
  const scoped = namespace
    ? collection.replace(/[^/]+$/, `namespaces/${namespace}/$&`)
    : collection;
  return `${scoped}/${name}`;
}

/** Reports each object as it is now and whenever it changes, across restarts of the API server. */
export async function watch(
  access: ApiAccess,
  collection: string,
  signal: AbortSignal,
  onObject: (object: Resource) => void,
): Promise<void> {
  while (!signal.aborted) {
    try {
      const input = await send(access, { path: `${collection}?watch=true`, agent: false, signal });
      for await (const line of createInterface({ input })) {
        const { type, object } = JSON.parse(line);
        if (type === 'ADDED' || type === 'MODIFIED') onObject(object);
      }
    } catch {
      // The API server is restarting, or the lab is ending.
    }
    await delay(RECONNECT_MS);
  }
}

/** Tells the API server's own answers from those of a gateway or login page in front of it. */
import * as z from 'zod';
import type { Call } from './calls.js';

const statusSchema = z.object({
  kind: z.literal('Status'),
  status: z.string().optional(),
  code: z.number().optional(),
  message: z.string().optional(),
  details: z
    .object({
      kind: z.string().optional(),
      retryAfterSeconds: z.number().optional(),
      causes: z
        .array(z.object({ reason: z.string(), message: z.string(), field: z.string() }).partial())
        .nullish(),
    })
    .nullish(),
});

const objectSchema = z.object({
  apiVersion: z.string(),
  kind: z.string(),
  metadata: z.object({ name: z.string().optional() }).optional(),
  items: z.unknown().optional(),
});

const eventSchema = z.object({ type: z.string(), object: z.unknown() });
const bookmarkSchema = z.object({ metadata: z.object({ resourceVersion: z.string() }) });

export type Status = z.output<typeof statusSchema>;

export function asStatus(answer: unknown): Status | undefined {
  return statusSchema.safeParse(answer).data;
}

/** Whether this is the object, list or watch event that the call asked for. */
export function isAnswerTo(call: Call, answer: unknown): boolean {
  if (call.subresource === 'eviction') return asStatus(answer)?.status === 'Success';
  if (call.verb === 'watch') {
    const event = eventSchema.safeParse(answer).data;
    if (event?.type === 'ERROR') return asStatus(event.object) !== undefined;
    if (event?.type === 'BOOKMARK') return bookmarkSchema.safeParse(event.object).success;
    return isAnswerTo({ ...call, verb: 'get' }, event?.object);
  }
  const object = objectSchema.safeParse(answer).data;
  if (object?.apiVersion !== call.apiVersion) return false;
  const { kind, metadata, items } = object;
  if (resourceOf(kind.replace(/List$/, '')) !== call.resource) return false;
  if (call.verb === 'create') return true;
  if (metadata === undefined) return false;
  if (call.verb === 'list') return Array.isArray(items);
  return call.name === undefined || metadata.name === call.name;
}

/**
 * Whether a 404 is about this call's object. Rancher also sends one when it has lost the cluster.
 */
export function isAbout(call: Call, { details }: Status): boolean {
  return [undefined, call.resource, 'namespaces'].includes(details?.kind);
}

/**
 * An API server answers "404 page not found" when a custom resource is not installed. Traefik sends
 * the same text when a route is down, so it does not count for built-in API groups.
 */
export function saysNotInstalled({ apiVersion }: Call, body: string): boolean {
  const builtIn = /^(v1$|[a-z]+(\.k8s\.io)?\/)/.test(apiVersion);
  return !builtIn && body.trim() === '404 page not found';
}

function resourceOf(kind: string): string {
  return `${kind.toLowerCase().replace(/s$/, 'se').replace(/y$/, 'ie')}s`;
}

import { badRequest, Refusal, type Json } from './resources.js';
import type { Route } from './route.js';

const NAME = /^[a-z\d]([a-z\d-]*[a-z\d])?(\.[a-z\d]([a-z\d-]*[a-z\d])?)*$/;
const KEY = /^([a-z\d]([a-z\d.-]*[a-z\d])?\/)?[a-z\d]([\w.-]{0,61}[a-z\d])?$/i;
const MICRO_TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}(Z|[+-]\d\d:\d\d)$/;
const MAX_ANNOTATION_BYTES = 256 * 1024;

/** Refuses what the real server refuses in the objects that wproxy writes. */
export function validate({ resource, namespace, name }: Route, object: Json): void {
  const { metadata, spec = {} } = object;
  const invalid = (cause: string) =>
    new Refusal(422, 'Invalid', `${resource.kind} "${metadata.name}" is invalid: ${cause}`);
  if (object.kind !== resource.kind) throw badRequest(`${object.kind} is not a ${resource.kind}`);
  if (name && metadata.name !== name) throw badRequest('the name does not match the URL');
  if (metadata.namespace !== namespace) throw badRequest('the namespace does not match the URL');
  if (!NAME.test(metadata.name ?? (metadata.generateName ? `${metadata.generateName}a` : ''))) {
    throw invalid('metadata.name: must be a lowercase RFC 1123 subdomain');
  }
  for (const [key, value] of Object.entries({ ...metadata.labels, ...metadata.annotations })) {
    if (typeof value !== 'string') throw badRequest(`cannot unmarshal ${key} into a string`);
    if (!KEY.test(key)) throw invalid(`metadata: Invalid value: "${key}"`);
  }
  if (JSON.stringify(metadata.annotations ?? {}).length > MAX_ANNOTATION_BYTES) {
    throw invalid('metadata.annotations: Too long');
  }
  if (resource.kind === 'Lease') {
    for (const time of [spec.acquireTime, spec.renewTime]) {
      if (time && !MICRO_TIME.test(time)) throw badRequest(`parsing time "${time}"`);
    }
    const seconds = spec.leaseDurationSeconds ?? 1;
    if (!Number.isInteger(seconds)) throw badRequest('cannot unmarshal leaseDurationSeconds');
    if (seconds <= 0) throw invalid('spec.leaseDurationSeconds: must be greater than 0');
  }
  if (resource.kind === 'Event' && (object.involvedObject?.namespace ?? 'default') !== namespace) {
    throw invalid('involvedObject.namespace: does not match event.namespace');
  }
  if (resource.kind === 'Pod' && !spec.containers?.length) {
    throw invalid('spec.containers: Required value');
  }
}

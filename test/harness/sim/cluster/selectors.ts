/** Written apart from the product's matching, so that each checks the other. */
import { badRequest, type Json } from './resources.js';

export type Filter = (object: Json) => boolean;

const FIELDS: Record<string, string[]> = {
  pods: ['spec.nodeName', 'status.phase'],
  events: ['involvedObject.kind', 'involvedObject.name', 'involvedObject.uid', 'reason', 'type'],
};

/** A LabelSelector object. An absent one matches nothing. */
export function matchesLabels(selector: Json, object: Json): boolean {
  if (!selector) return false;
  const labels = object.metadata.labels ?? {};
  for (const key in selector.matchLabels) {
    if (labels[key] !== selector.matchLabels[key]) return false;
  }
  return (selector.matchExpressions ?? []).every(({ key, operator, values }: Json) => {
    if (operator === 'In') return values.includes(labels[key]);
    if (operator === 'NotIn') return !values.includes(labels[key]);
    return Object.hasOwn(labels, key) === (operator === 'Exists');
  });
}

export function queryFilter(resource: string, query: URLSearchParams): Filter {
  const matchExpressions = terms(query.get('labelSelector')).map(parseLabelTerm);
  const fields = terms(query.get('fieldSelector')).map((term) => parseFieldTerm(resource, term));
  return (object) =>
    fields.every((field) => field(object)) && matchesLabels({ matchExpressions }, object);
}

function terms(selector: string | null): string[] {
  return selector ? selector.split(/,(?![^(]*\))/).map((term) => term.trim()) : [];
}

function parseLabelTerm(term: string): Json {
  const [, not, bare] = /^(!?)\s*([\w./-]+)$/.exec(term) ?? [];
  if (bare) return { key: bare, operator: not ? 'DoesNotExist' : 'Exists' };
  const [, key, operator, values] =
    /^([\w./-]+)\s*(!=|==?)\s*([\w.-]*)$/.exec(term) ??
    /^([\w./-]+)\s+(in|notin)\s*\(([\w\s,.-]*)\)$/.exec(term) ??
    [];
  if (!key) throw badRequest(`unable to parse requirement: "${term}"`);
  return {
    key,
    operator: ['!=', 'notin'].includes(operator) ? 'NotIn' : 'In',
    values: values.split(',').map((value) => value.trim()),
  };
}

function parseFieldTerm(resource: string, term: string): Filter {
  const [, field = term, operator, value] = /^([\w.]+)(!=|==?)(.*)$/.exec(term) ?? [];
  if (!['metadata.name', 'metadata.namespace', ...(FIELDS[resource] ?? [])].includes(field)) {
    throw badRequest(`field label not supported: ${field}`);
  }
  const path = field.split('.');
  return (object) =>
    ((path.reduce((parent, key) => parent?.[key], object) ?? '') === value) === (operator !== '!=');
}

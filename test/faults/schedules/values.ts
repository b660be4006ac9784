/** A host's settings as one flat record, in which a trusted CA counts as a variable. */
import type { Desired } from '../../../src/plan/desired.js';
import type { Machine } from '../../harness/sim/host/machine.js';
import { PROXY_CA, SECOND_CA } from '../../harness/support/certificates.js';
import { EXTRA } from './source.js';

export type Values = Readonly<Record<string, string | null>>;

/** A host at one moment. */
export interface Sight {
  stored: Values;
  /** What was stored at the last boot, and so is in effect. */
  held: Values;
  boot: number;
  readable: boolean;
}

export const VARIABLES = ['HTTP_PROXY', 'HTTPS_PROXY', 'NO_PROXY', EXTRA.name];
export const AUTHORITIES = [PROXY_CA.thumbprint, SECOND_CA.thumbprint];
export const KEYS = [...VARIABLES, ...AUTHORITIES];

export function storedOn({ variables, certificates }: Machine): Values {
  return Object.fromEntries([
    ...VARIABLES.map((name) => [name, variables.get(name)?.value ?? null]),
    ...AUTHORITIES.map((name) => [name, certificates.has(name) ? 'trusted' : null]),
  ]);
}

/** What a host that began with `original` should have. */
export function wanted({ variables, certificates }: Desired, original: Values): Values {
  return {
    ...original,
    ...Object.fromEntries(variables.map(({ name, value }) => [name, value])),
    ...Object.fromEntries(certificates.map(({ thumbprint }) => [thumbprint, 'trusted'])),
  };
}

export function same(a: Values, b: Values, keys = KEYS) {
  return keys.every((key) => a[key] === b[key]);
}

/** Where registry and services differed before, either value will do. */
export function isPutBack({ stored, held }: Sight, before: Sight) {
  return [stored, held].every((values) =>
    KEYS.every((key) => [before.stored[key], before.held[key]].includes(values[key])),
  );
}

export function isBad(values: Values) {
  return VARIABLES.some((name) => values[name]?.includes('bad.example'));
}

export function show(values: Values) {
  const [http, https] = [values.HTTP_PROXY, values.HTTPS_PROXY].map(
    (url) => /@(\w+)/.exec(url ?? '')?.[1] ?? 'none',
  );
  return [
    http === https ? http : `${http}/${https}`,
    ...(values[EXTRA.name] === EXTRA.value ? ['variable'] : []),
    ...AUTHORITIES.flatMap((name, index) => (values[name] ? `CA${index + 1}` : [])),
  ].join('+');
}

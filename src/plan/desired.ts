import type { Inventory } from '../inventory/types.js';
import {
  type Certificate,
  type DesiredProxy,
  PROXY_VARIABLES,
  type ShownCertificate,
} from '../proxy/types.js';
import { shown } from './values.js';

export interface DesiredVariable {
  readonly name: string;
  readonly value: string | null;
  readonly secret: boolean;
}

/** What every host should hold. */
export interface Desired {
  readonly proxy: DesiredProxy;
  /** The three proxy variables, then those of `env`. */
  readonly variables: readonly DesiredVariable[];
  readonly certificates: readonly Certificate[];
  readonly alignOverrides: boolean;
}

export function combineDesired(
  inventory: Pick<Inventory, 'env' | 'serviceOverrides'>,
  proxy: DesiredProxy,
): Desired {
  return {
    proxy,
    variables: [
      ...PROXY_VARIABLES.map((name) => ({ name, value: proxy.variables[name], secret: false })),
      ...inventory.env,
    ],
    certificates: proxy.certificates,
    alignOverrides: inventory.serviceOverrides === 'align',
  };
}

export function showDesired(desired: Desired): Record<string, string | null> {
  return Object.fromEntries(
    desired.variables.map(({ name, value, secret }) => [name, shown(name, value, secret)]),
  );
}

export function showCertificates({ certificates }: Desired): ShownCertificate[] {
  return certificates.map(({ thumbprint, subject, expires }) => ({ thumbprint, subject, expires }));
}

import type { Inventory } from '../inventory/types.js';
import {
  type Certificate,
  type DesiredProxy,
  PROXY_VARIABLES,
  type ShownCertificate,
} from '../proxy/types.js';
import { knownSecrets, maskSecretsIn } from '../support/secret.js';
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
  inventory: Pick<Inventory, 'env' | 'serviceOverrides'> & Partial<Pick<Inventory, 'secrets'>>,
  proxy: DesiredProxy,
): Desired {
  const values = [...Object.values(proxy.variables), ...inventory.env.map(({ value }) => value)];
  const secrets = knownSecrets(inventory.secrets ?? [], values);
  // The whole value becomes secret, so that the ledger still hides it after the password changes.
  const env = inventory.env.map(({ name, value, secret }) => {
    const visible = shown(name, value, secret) ?? '';
    return { name, value, secret: secret || maskSecretsIn(visible, secrets) !== visible };
  });
  return {
    proxy,
    variables: [
      ...PROXY_VARIABLES.map((name) => ({ name, value: proxy.variables[name], secret: false })),
      ...env,
    ],
    certificates: proxy.certificates,
    alignOverrides: inventory.serviceOverrides === 'align',
  };
}

/** `alsoSecret` has names in capitals. */
export function showDesired(
  desired: Desired,
  alsoSecret?: ReadonlySet<string>,
): Record<string, string | null> {
  return Object.fromEntries(
    desired.variables.map(({ name, value, secret }) => [
      name,
      shown(name, value, secret || alsoSecret?.has(name.toUpperCase()) === true),
    ]),
  );
}

export function showCertificates({ certificates }: Desired): ShownCertificate[] {
  return certificates.map(({ thumbprint, subject, expires }) => ({ thumbprint, subject, expires }));
}

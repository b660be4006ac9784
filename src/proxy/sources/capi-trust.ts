// The CAs of a Cluster, which Tanzu keeps in its variables or in Secrets beside it.
import type { Located } from '../../inventory/types.js';
import { hasCode, messageOf, WproxyError } from '../../support/errors.js';
import { decodeText } from '../../support/files.js';
import type { Field } from '../field.js';
import { bundleInText } from '../trusted-ca.js';
import type { Certificate, Warn } from '../types.js';
import type { SourceValues } from './source.js';
import { poolVariableAt, type Pool } from './topology.js';

const LISTS = ['trust.additionalTrustedCAs', 'osConfiguration.trust.additionalTrustedCAs'];

export interface TrustSearch {
  readonly clusterName: string;
  readonly readSecret: (name: string) => Promise<Field>;
  /** Whether a Secret that is missing or forbidden fails the run. Otherwise it is a warning. */
  readonly needsSecrets: boolean;
  readonly warn: Warn;
}

export async function trustedCAs(
  pools: readonly Pool[],
  search: TrustSearch,
): Promise<Pick<SourceValues, 'certificates' | 'someCAsUnread'>> {
  const entries = pools.flatMap((pool) =>
    LISTS.flatMap((path) => poolVariableAt(pool, path)?.items() ?? []),
  );
  const certificates: Certificate[] = [];
  let someCAsUnread = false;
  for (const entry of new Map(entries.map((each) => [each.where, each])).values()) {
    const text = await textOf(entry, search).catch((error: unknown) => passOver(error, search));
    if (text) certificates.push(...(await bundleInText(text, search.warn)));
    else someCAsUnread = true;
  }
  return { certificates, someCAsUnread };
}

async function textOf(entry: Field, search: TrustSearch): Promise<Located<string>> {
  const inline = [entry.get('data'), entry.get('caCert').get('content')].find((it) => !it.absent);
  if (inline) return inline.text();

  const reference = entry.get('caCert').get('secretRef');
  const name = reference.get('name').text().value || `${search.clusterName}-user-trusted-ca-secret`;
  const key = (reference.absent ? entry.get('name') : reference.get('key')).text().value;
  if (key === '') {
    throw new WproxyError(
      'source-invalid',
      `${entry.where} holds no certificate and names no key of a Secret`,
      'Correct the entry, or remove it from the Cluster.',
    );
  }
  const secret = await search.readSecret(name);
  const { value, where } = secret.get('data').get(key).text();
  if (value === '') {
    throw new WproxyError('api-not-found', `${secret.where} has no key ${key}`, 'Add that key.');
  }
  // This decodes the Secret's own base64. Tanzu adds a second layer, which `readBundle` decodes.
  return { value: decodeText(Buffer.from(value, 'base64')), where };
}

function passOver(error: unknown, { needsSecrets, warn }: TrustSearch): null {
  if (!(error instanceof WproxyError) || !hasCode(error, 'api-forbidden', 'api-not-found')) {
    throw error;
  }
  const cause = `The Cluster keeps a trusted CA in a Secret that wproxy cannot read. ${messageOf(error)}`;
  const remedy =
    error.code === 'api-forbidden'
      ? "Grant wproxy's user a role that may get that Secret."
      : error.hint;
  if (needsSecrets) {
    const hint = `${remedy} Or give the certificate as proxy.trustedCA instead.`;
    throw new WproxyError(error.code, cause, hint);
  }
  warn(`${cause}. Nodes keep their current CAs. To install this CA, give it as proxy.trustedCA.`);
  return null;
}

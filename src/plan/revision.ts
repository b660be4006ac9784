import { scryptSync } from 'node:crypto';
import { repaired } from '../proxy/no-proxy.js';
import type { Desired } from './desired.js';
import { canonicalValue } from './values.js';

const REVISION_BYTES = 6;
const known = new WeakMap<Desired, string>();

/**
 * A short name for the desired settings: equal whenever they would leave hosts the same. Halts and
 * ledgers store it, so how it is computed must not change.
 */
export function revisionOf(desired: Desired): string {
  // Whoever can read Nodes sees the revision. A slow hash keeps them from guessing passwords with it.
  const revision =
    known.get(desired) ??
    scryptSync(canonical(desired), 'wproxy revision', REVISION_BYTES).toString('hex');
  known.set(desired, revision);
  return revision;
}

export function sameSettings(a: Desired, b: Desired): boolean {
  return canonical(a) === canonical(b);
}

function canonical({ variables, certificates, alignOverrides, proxy }: Desired): string {
  const assignments = variables.flatMap(({ name, value }) => {
    // OpenShift's NO_PROXY is stored unrepaired, and still counts by its repaired entries.
    const text = name === 'NO_PROXY' ? repaired(value ?? '') || null : value;
    return text === null ? [] : `${name.toUpperCase()}=${canonicalValue(name, text)}`;
  });
  const thumbprints = certificates.map(({ thumbprint }) => thumbprint);
  // A kind that came later is named only when it is used, so that other revisions stay the same.
  const later = proxy.winhttp ? ['winhttp'] : [];
  return JSON.stringify([assignments.sort(), thumbprints.sort(), alignOverrides, ...later]);
}

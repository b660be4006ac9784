/**
 * The trusted bundle. Windows ends a chain only at a self-signed certificate, so those go to
 * `LocalMachine\Root`, and all others to `LocalMachine\CA`.
 */
import { describeCertificate } from '../../proxy/certificates.js';
import { isSelfSigned } from '../../proxy/self-signed.js';
import { count } from '../../support/count.js';
import type { HostFacts, HostValues, StoredCertificate } from '../../windows/types.js';
import type { Desired } from '../desired.js';
import type { Target } from '../target.js';
import type { CertificateChange } from '../types.js';
import { mergeBy, type OwnedSetting } from './setting.js';

const STORES = {
  certificates: { facts: 'rootCertificates', noun: 'CA' },
  intermediates: { facts: 'intermediateCertificates', noun: 'intermediate CA' },
} as const;

type Store = keyof typeof STORES;

export const roots = certificatesIn('certificates');
export const intermediates = certificatesIn('intermediates');

function certificatesIn(
  store: Store,
): OwnedSetting<'certificates'> & OwnedSetting<'intermediates'> {
  const wantedBy = ({ certificates }: Desired): StoredCertificate[] =>
    certificates
      .filter(({ der }) => isSelfSigned(der) === (store === 'certificates'))
      .map(({ thumbprint, der }) => ({ thumbprint, der }));
  const ownedOn = ({ ledger }: HostFacts): readonly StoredCertificate[] =>
    ledger?.owned[store] ?? [];
  const unwanted = (desired: Desired, facts: HostFacts): StoredCertificate[] => {
    const wanted = wantedBy(desired);
    return ownedOn(facts).filter(({ thumbprint }) => !find(thumbprint, wanted));
  };

  return {
    merge: mergeBy(({ thumbprint }) => thumbprint),
    mergeOwned: mergeBy(({ thumbprint }) => thumbprint),

    target(desired, facts) {
      const retired = desired.proxy.someCAsUnread ? [] : unwanted(desired, facts);
      return [
        ...wantedBy(desired).map((certificate) => ({ ...certificate, present: true })),
        ...retired.map((certificate) => ({ ...certificate, present: false })),
      ];
    },

    owned: (desired, facts) => [
      ...wantedBy(desired).filter(
        ({ thumbprint }) => !isIn(store, thumbprint, facts) || find(thumbprint, ownedOn(facts)),
      ),
      ...(desired.proxy.someCAsUnread ? unwanted(desired, facts) : []),
    ],

    diff(target, facts, { restartOnCaChange }) {
      const values = target[store].filter(
        ({ thumbprint, present }) => isIn(store, thumbprint, facts) !== present,
      );
      const changes = values.map((value) => describe(value, store, isMove(value, target, facts)));
      const restarts = restartOnCaChange && changes.some(({ moved }) => !moved);
      return {
        changes,
        values,
        previous: values.map((value) => ({ ...value, present: !value.present })),
        restartReason: restarts ? 'trusted certificates change' : null,
      };
    },

    destination(target, facts) {
      const kept = target.owned[store].filter(({ thumbprint }) =>
        willBeIn(store, thumbprint, target, facts),
      );
      const [only] = kept.length === 1 ? kept : [];
      const subject = only ? ` (${describeCertificate(only.der).subject})` : '';
      return {
        keys: kept.map(({ thumbprint }) => thumbprint),
        shown: kept.length === 0 ? [] : [count(kept.length, STORES[store].noun) + subject],
      };
    },
  };
}

/**
 * Whether an intermediate only changes stores. Windows builds chains from either, so the services
 * gain nothing from a restart, and an upgrade of wproxy must not restart the fleet.
 */
function isMove({ thumbprint, der }: StoredCertificate, target: Target, facts: HostFacts): boolean {
  const stores = ['certificates', 'intermediates'] as const;
  return (
    !isSelfSigned(der) &&
    stores.some((store) => isIn(store, thumbprint, facts)) &&
    stores.some((store) => willBeIn(store, thumbprint, target, facts))
  );
}

function isIn(store: Store, thumbprint: string, facts: HostFacts): boolean {
  return facts[STORES[store].facts].has(thumbprint);
}

function willBeIn(store: Store, thumbprint: string, target: Target, facts: HostFacts): boolean {
  return find(thumbprint, target[store])?.present ?? isIn(store, thumbprint, facts);
}

function find<T extends StoredCertificate>(thumbprint: string, list: readonly T[]): T | undefined {
  return list.find((certificate) => certificate.thumbprint === thumbprint);
}

function describe(
  { der, present }: HostValues[Store][number],
  store: Store,
  moved: boolean,
): CertificateChange {
  const { thumbprint, subject, expires } = describeCertificate(der);
  return {
    kind: 'certificate',
    name: thumbprint,
    action: present ? 'add' : 'remove',
    before: present ? null : subject,
    after: present ? subject : null,
    subject,
    expires,
    ...(store === 'intermediates' && { intermediate: true }),
    ...(moved && { moved, reason: 'it only changes stores' }),
  };
}

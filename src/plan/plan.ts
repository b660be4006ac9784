import { describeCertificate } from '../proxy/certificates.js';
import type { HostFacts, HostValues } from '../windows/types.js';
import { describeOverride, layersAfter, type OverrideEdit, overrideEdits } from './overrides.js';
import { holdsStaleValues, judgeService } from './services.js';
import { storedIn, type Target } from './target.js';
import type { CertificateChange, Change, ServiceVerdict } from './types.js';
import { describeVariable, effectDiffers, variableDiffers } from './variables.js';

/** The way from what a host holds to its target. */
export interface HostPlan {
  readonly target: Target;
  readonly changes: readonly Change[];
  /** Only what differs. Unlike `changes`, it holds passwords. */
  readonly values: HostValues;
  readonly overrideEdits: readonly OverrideEdit[];
  readonly services: readonly ServiceVerdict[];
  /** Empty when no restart is needed. */
  readonly restartReasons: readonly string[];
}

export interface RestartPolicy {
  readonly restartOnCaChange: boolean;
}

export function planHost(target: Target, facts: HostFacts, policy: RestartPolicy): HostPlan {
  const variables = target.variables.filter((variable) =>
    variableDiffers(variable, storedIn(facts, variable.name)),
  );
  const certificates = target.certificates.filter(
    ({ thumbprint, present }) => facts.rootCertificates.has(thumbprint) !== present,
  );
  const edits = overrideEdits(target.overrides, facts.services);
  const machine = { variables: target.variables, others: facts.variables };
  const services = facts.services.map((service) =>
    judgeService({ ...service, overrides: layersAfter(service, edits) }, machine),
  );

  const changeReasons = [
    variables.some((variable) => effectDiffers(variable, storedIn(facts, variable.name))) &&
      'variables change',
    certificates.length > 0 && policy.restartOnCaChange && 'trusted certificates change',
    edits.length > 0 && 'service overrides change',
  ].filter((reason) => reason !== false);

  return {
    target,
    changes: [
      ...variables.map((variable) => describeVariable(variable, storedIn(facts, variable.name))),
      ...certificates.map(describeRoot),
      ...edits.flatMap(describeOverride),
    ],
    values: {
      variables: variables.map(({ name, stored }) => ({ name, stored })),
      certificates,
      overrides: edits.map(({ service, found, entries }) => ({
        service,
        layer: found.layer,
        entries,
      })),
    },
    overrideEdits: edits,
    services,
    restartReasons: changeReasons.length > 0 ? changeReasons : pendingReasons(services, facts),
  };
}

export function needsRestart(plan: HostPlan): boolean {
  return plan.restartReasons.length > 0;
}

/** Whether wproxy wrote something during this boot that only a restart will put into effect. */
export function awaitsRestart({ ledger, boot }: HostFacts): boolean {
  return ledger !== null && ledger.change.boot === boot && ledger.change.needsRestart;
}

function pendingReasons(services: readonly ServiceVerdict[], facts: HostFacts): string[] {
  if (services.some(holdsStaleValues)) return ['services hold old values'];
  return awaitsRestart(facts) ? ['an earlier change is not yet in effect'] : [];
}

function describeRoot({ der, present }: HostValues['certificates'][number]): CertificateChange {
  const { thumbprint, subject, expires } = describeCertificate(der);
  return {
    kind: 'certificate',
    name: thumbprint,
    action: present ? 'add' : 'remove',
    before: present ? null : subject,
    after: present ? subject : null,
    subject,
    expires,
  };
}

import { WproxyError } from '../../support/errors.js';
import type { ReadOnlyRun, Verdict } from '../run.js';

/** Where both name a revision, both must agree: a flag does not overrule the inventory. */
export function approvalGate(
  { approvedRevision, inventory }: Pick<ReadOnlyRun, 'approvedRevision' | 'inventory'>,
  revision: string,
): Verdict {
  const approvals = {
    '--revision': approvedRevision,
    'rollout.revision': inventory.rollout.revision,
  };
  for (const [where, approved = revision] of Object.entries(approvals)) {
    if (approved === revision) continue;
    return new WproxyError(
      'revision-not-approved',
      `The settings are revision ${revision}, and ${where} approves only ${approved}`,
      `wproxy diff shows what they would change. Once that is approved, give ${where} the new revision.`,
    );
  }
  return null;
}

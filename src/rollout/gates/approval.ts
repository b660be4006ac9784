import { WproxyError } from '../../support/errors.js';
import type { ReadOnlyRun, Verdict } from '../context.js';

/** If both `--revision` and `rollout.revision` are set, both must match the desired revision. */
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
      `wproxy diff shows what they would change. To approve them, set ${where} to the new revision.`,
    );
  }
  return null;
}

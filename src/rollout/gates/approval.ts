import { isNamed, type Revision } from '../../plan/revision.js';
import { WproxyError } from '../../support/errors.js';
import type { Verdict } from '../../support/verdicts.js';
import type { ReadOnlyRun } from '../context.js';

/** If both `--revision` and `rollout.revision` are set, both must match the desired revision. */
export function approvalGate(
  { approvedRevision, inventory }: Pick<ReadOnlyRun, 'approvedRevision' | 'inventory'>,
  revision: Revision,
): Verdict {
  const approvals = {
    '--revision': approvedRevision,
    'rollout.revision': inventory.rollout.revision,
  };
  for (const [where, approved = revision.name] of Object.entries(approvals)) {
    if (isNamed(revision, approved)) continue;
    return new WproxyError(
      'revision-not-approved',
      `The settings are revision ${revision.name}, and ${where} approves only ${approved}`,
      `wproxy diff shows what they would change. To approve them, set ${where} to the new revision.`,
    );
  }
  return null;
}

/** What an assumption is, and how a check of one becomes a verdict. */
import { AssertionError } from 'node:assert';
import { toProblem } from '../../src/support/errors.js';
import type { NodeUnderTest } from './node.js';

export interface Assumption<Evidence = NodeUnderTest> {
  /** Its row in docs/dev/windows-assumptions.md. */
  readonly id: string;
  readonly claim: string;
  /** Why a node under Wine cannot show it. The check still runs there, but cannot fail the suite. */
  readonly wineLacks?: string;
  /** What the lab has in place of Windows. A pass there proves nothing, but a failure counts. */
  readonly labStandIn?: string;
  /** Throws if the claim is false. Returns the answer to a question. Neither may hold a value of the node's. */
  check(evidence: Evidence): Promise<string | void> | void;
}

export interface Verdict {
  readonly id: string;
  readonly claim: string;
  readonly outcome: 'holds' | 'FAILS' | 'not shown';
  readonly detail?: string;
}

/** For a check that this node gives nothing to try on. */
export class NotShown extends Error {}

export function notShown({ id, claim }: Assumption<never>, detail: string): Verdict {
  return { id, claim, outcome: 'not shown', detail };
}

export async function judge<Evidence>(
  assumption: Assumption<Evidence>,
  evidence: Evidence,
  isWine: boolean,
): Promise<Verdict> {
  const { id, claim, wineLacks, labStandIn } = assumption;
  const lack = isWine && wineLacks ? `Wine ${wineLacks}.` : null;
  let answer: string | void;
  try {
    answer = await assumption.check(evidence);
  } catch (error) {
    if (error instanceof NotShown) return notShown(assumption, lack ?? error.message);
    const detail = describeFailure(error);
    if (lack) return notShown(assumption, `${lack} The check says: ${detail}`);
    return { id, claim, outcome: 'FAILS', detail };
  }
  if (lack) return notShown(assumption, lack);
  if (isWine && labStandIn) {
    const limit = `It holds only for the lab's stand-in for ${labStandIn}.`;
    return notShown(assumption, answer ? `${limit} ${answer}` : limit);
  }
  return { id, claim, outcome: 'holds', ...(answer && { detail: answer }) };
}

export function describeFailure(error: unknown): string {
  if (error instanceof AssertionError) return error.message;
  const { code, message, hint } = toProblem(error);
  return `${code}: ${message}. ${hint}`;
}

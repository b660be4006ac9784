import { toProblem } from '../support/errors.js';
import { Deferral } from '../support/verdicts.js';
import type { HostResult, Step } from './types.js';

/** What an observation, a check or a turn has to say of a host. */
export type HostOutcome = Partial<HostResult>;

/** Deferred or failed, whichever the error means. */
export function stoppedBy(step: Step, error: unknown): HostOutcome {
  const problem = toProblem(error);
  return error instanceof Deferral
    ? { status: 'deferred', deferred: problem, error: undefined }
    : { status: 'failed', error: { step, ...problem } };
}

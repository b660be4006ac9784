import { WproxyError } from './errors.js';

/** Nothing is wrong, but the work has to wait for a later run. */
export class Deferral extends WproxyError {}

/** Null to go ahead, a Deferral to wait, and any other error to refuse. */
export type Verdict = WproxyError | null;

export function enforce(verdict: Verdict): void {
  if (verdict) throw verdict;
}

/** The first failure, or else the first deferral. */
export function mostSevere(verdicts: readonly Verdict[]): Verdict {
  const reasons = verdicts.filter((verdict) => verdict !== null);
  return reasons.find((reason) => !(reason instanceof Deferral)) ?? reasons[0] ?? null;
}

export function interrupted(): Deferral {
  return new Deferral(
    'interrupted',
    'Stopped on request, with no node left cordoned by this run',
    'Run wproxy again to continue.',
  );
}

export function declined(): Deferral {
  return new Deferral('declined', 'Not confirmed', 'Answer y, or pass --yes, to go ahead.');
}

export function throwIfStopped({ stop }: { readonly stop?: AbortSignal }): void {
  if (stop?.aborted) throw interrupted();
}

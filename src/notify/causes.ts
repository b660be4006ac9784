/** From a sync's result to what is wrong now, given what was wrong before. */
import type { FailedResult } from '../report/types.js';
import type { FleetResult, HostResult, StandingProblem } from '../results/types.js';
import type { Cause, Standing } from '../state/problems.js';
import { someOf } from '../support/count.js';
import type { Problem } from '../support/errors.js';
import { getOrCreate } from '../support/maps.js';
import { maskPasswordsIn } from '../support/secret.js';
import { shorten } from '../support/shorten.js';

export type SyncResult = FleetResult | FailedResult;

/** The causes are stored on the Lease, which is sent whole at each renewal. */
const MAX_CAUSES = 8;
const MAX_HOSTS = 30;
const MAX_TEXT_LENGTH = 500;

/** Such a run proves nothing. */
const INCONCLUSIVE = ['lock-held', 'interrupted', 'superseded', 'declined'];
/** Every run repeats these steps for a host that has failed them. */
const LOOKING = ['observe', 'match', 'proxy-test'];
/** A run that gets as far as being deferred is past these. */
const BEFORE_ANY_DEFERRAL = /^(halted|revision-not-approved|api-(?!forbidden).*)$/;

export function isInconclusive({ deferred }: SyncResult): boolean {
  return INCONCLUSIVE.includes(deferred?.code ?? '');
}

export function causesAfter(earlier: readonly Cause[], result: SyncResult): readonly Cause[] {
  if (isInconclusive(result)) return earlier;
  const hosts: readonly HostResult[] = result.hosts;
  const isHalted = result.error?.code === 'halted';
  const ofHosts = hosts.flatMap(({ name, error }) =>
    // The halt itself says what went wrong in the turn.
    error && (!isHalted || LOOKING.includes(error.step))
      ? [causeOf(error, [name], error.step)]
      : [],
  );
  const unfinished = hosts.filter((host) => !isDone(host)).map(({ name }) => name);
  const ofRun =
    result.error && !ofHosts.some(({ code }) => code === result.error?.code)
      ? [causeOf(result.error, unfinished)]
      : [];
  const untried = earlier
    .filter(({ step }) => step !== undefined || !result.error)
    .map((cause) => ({ ...cause, hosts: cause.hosts.filter(isUntried(cause, result)) }))
    .filter((cause) => cause.hosts.length > 0);

  const merged = new Map<string, Cause>();
  for (const cause of [...ofRun, ...ofHosts, ...untried]) {
    const key = `${cause.code} ${cause.step ?? ''}`;
    getOrCreate(merged, key, () => ({ ...cause, hosts: [] })).hosts.push(...cause.hosts);
  }
  return [...merged.values()]
    .slice(0, MAX_CAUSES)
    .map((cause) => ({ ...cause, hosts: cause.hosts.slice(0, MAX_HOSTS) }));
}

/** Causes go by their codes, since their messages hold details that differ from run to run. */
export function isNews(told: readonly Cause[], causes: readonly Cause[]): boolean {
  // A list that was cut short may have left out any host.
  const cut = told.filter(({ hosts }) => hosts.length === MAX_HOSTS).map(({ code }) => code);
  const keysOf = ({ code, step, hosts }: Cause): string[] =>
    step === undefined || cut.includes(code) ? [code] : hosts.map((host) => `${code} ${host}`);
  // A halt has an event of its own.
  const known = new Set(['halted', ...told.flatMap(keysOf)]);
  return causes.flatMap(keysOf).some((key) => !known.has(key));
}

export function summarise({ since, causes }: NonNullable<Standing['problem']>): StandingProblem {
  const failed = (cause: Cause): string[] => (cause.step === undefined ? [] : cause.hosts);
  const sentences = causes.map((cause) =>
    [someOf(failed(cause)), cause.message].filter(Boolean).join(': '),
  );
  return {
    code: causes[0]?.code ?? 'internal',
    message: sentences.join('\n'),
    hint: [...new Set(causes.map(({ hint }) => hint))].join('\n'),
    hosts: causes.flatMap(failed),
    since,
  };
}

/** Whether this run did not get to where the host had failed, and so cannot call it mended. */
function isUntried({ code, step }: Cause, result: SyncResult): (name: string) => boolean {
  const hosts: readonly HostResult[] = result.hosts;
  const isPartial = 'limited' in result || result.error !== undefined || hosts.length === 0;
  const hasPassedPreflight = hosts.some(({ status }) => status === 'changed');
  const wasRepeated =
    step === undefined
      ? !result.deferred || hasPassedPreflight || BEFORE_ANY_DEFERRAL.test(code)
      : LOOKING.includes(step) || (step === 'preflight' && hasPassedPreflight);
  return (name) => {
    const host = hosts.find((each) => each.name === name);
    if (!host) return isPartial;
    return host.error ? keepsFrom(host.error.step, step) : !isDone(host) && !wasRepeated;
  };
}

/** Whether a host that fails one step never gets to the other. The proxy test comes last of all. */
function keepsFrom(failed: string, step: string | undefined): boolean {
  if (step === undefined || step === failed) return false;
  return step === 'proxy-test' || (LOOKING.includes(failed) && !LOOKING.includes(step));
}

function isDone({ status }: HostResult): boolean {
  return status === 'in-sync' || status === 'changed';
}

function causeOf({ code, message, hint }: Problem, hosts: string[], step?: string): Cause {
  const brief = (text: string): string =>
    shorten(maskPasswordsIn(text).replace(/\s*\n\s*/g, ' '), MAX_TEXT_LENGTH);
  return { code, message: brief(message), hint: brief(hint), step, hosts };
}

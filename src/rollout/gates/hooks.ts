/**
 * The admin's own checks around a turn. They run only in a sync, so no hook can block a restore or
 * a rollback.
 */
import type { HookName } from '../../inventory/types.js';
import { WproxyError } from '../../support/errors.js';
import { Deferral, throwIfStopped, type Verdict } from '../../support/verdicts.js';
import type { Run } from '../context.js';
import type { TurnRecord } from '../../state/turn-record.js';

export interface HookSubject {
  readonly host: string;
  readonly node: string | null;
  readonly revision: string;
}

export interface Hooks {
  has(name: HookName): boolean;
  /** Throws `hook-missing` if a hook's program is not found. Called before any node restarts. */
  check(): Promise<void>;
  /** Returns why the hook failed, or null if it passed. Throws only the signal's reason. */
  run(name: HookName, subject: HookSubject, signal: AbortSignal): Promise<string | null>;
}

export function hookApplies(
  hooks: Hooks | undefined,
  name: HookName,
  { goal }: Pick<TurnRecord, 'goal'>,
): hooks is Hooks {
  return goal === 'sync' && hooks?.has(name) === true;
}

export async function beforeNodeGate(
  hooks: Hooks,
  subject: HookSubject,
  { stop, lost }: Pick<Run, 'stop'> & { lost: AbortSignal },
): Promise<Verdict> {
  const failure = await hooks
    .run('beforeNode', subject, AbortSignal.any([stop, lost]))
    .finally(() => throwIfStopped({ stop }));
  if (failure === null) return null;
  return new Deferral(
    'before-node-failed',
    `${subject.host} has to wait. ${failure}`,
    'Run wproxy again when the hook can pass.',
  );
}

/** A request to stop does not end this hook, because a drained node is always finished first. */
export async function afterNodeGate(
  hooks: Hooks,
  subject: HookSubject,
  lost: AbortSignal,
): Promise<Verdict> {
  const failure = await hooks.run('afterNode', subject, lost);
  if (failure === null) return null;
  return new WproxyError(
    'after-node-failed',
    failure,
    'Find out whether the settings or the hook are at fault. The hook is named under hooks.afterNode.',
  );
}

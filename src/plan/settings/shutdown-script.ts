import type { AntreaPolicy } from '../../inventory/types.js';
import type { Problem } from '../../support/errors.js';
import type { AntreaFacts } from '../../windows/types.js';
import type { ShutdownScriptChange } from '../types.js';

export function planShutdownScript(
  { cleanup, script }: AntreaPolicy,
  facts: AntreaFacts | null,
): ShutdownScriptChange | null {
  if (facts === null || cleanup === 'off') return null;
  const change = { kind: 'shutdown-script', name: 'Antrea cleanup' } as const;
  const registered = facts.registration !== 'absent';

  const removal = { ...change, action: 'remove', before: script, after: null } as const;
  if (cleanup === 'absent') return registered ? removal : null;
  if (facts.foreignScript !== null) {
    return registered ? { ...removal, reason: `${facts.foreignScript} already does it` } : null;
  }
  if (!facts.scriptExists || facts.registration === 'current') return null;
  return registered
    ? {
        ...change,
        action: 'update',
        before: script,
        after: script,
        reason: 'out of date or damaged',
      }
    : { ...change, action: 'add', before: null, after: script };
}

export function missingAntreaScript(
  { cleanup, script }: AntreaPolicy,
  facts: AntreaFacts | null,
): Problem | null {
  if (cleanup !== 'required' || facts?.scriptExists !== false) return null;
  return {
    code: 'antrea-script-missing',
    message: `${script} does not exist`,
    hint: 'Set antrea.script to its path, or antrea.cleanup to auto.',
  };
}

/** What to say when our shutdown script should have run at the end of `boot` and did not succeed. */
export function cleanupWarning(facts: AntreaFacts | null, boot: string): string | null {
  if (facts?.registration !== 'current') return null;
  if (facts.lastRun?.boot !== boot) return "Antrea's cleanup script did not run at shutdown";
  const { error } = facts.lastRun;
  return error === null ? null : `Antrea's cleanup script failed at shutdown: ${error}`;
}

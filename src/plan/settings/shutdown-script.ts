import type { AntreaPolicy } from '../../inventory/types.js';
import type { Problem } from '../../support/errors.js';
import type { AntreaFacts, ExposedPath } from '../../windows/types.js';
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
  // Otherwise any user who may create that path could have it run as SYSTEM.
  if (cleanup === 'auto' && !facts.installed) {
    return registered ? { ...removal, reason: 'the host shows no sign of Antrea' } : null;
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
    message: `${script} does not exist, cannot be read, or is over 256 kB`,
    hint: 'Set antrea.script to its path, or antrea.cleanup to auto.',
  };
}

/** A warning if our shutdown script failed, or did not run, when `boot` ended. Otherwise null. */
export function cleanupWarning(facts: AntreaFacts | null, boot: string): string | null {
  if (facts?.registration !== 'current') return null;
  if (!facts.lastRun || !isSameOrLater(facts.lastRun.boot, boot)) {
    return "Antrea's cleanup script did not run at shutdown";
  }
  const { error } = facts.lastRun;
  return error === null ? null : `Antrea's cleanup script failed at shutdown: ${error}`;
}

export function exposureWarnings(facts: AntreaFacts | null): string[] {
  const state = facts?.isHeldBack
    ? "Antrea's cleanup script has changed since it was registered, and the earlier version still runs"
    : "wproxy runs Antrea's cleanup script as SYSTEM as it first finds it there, and takes no later version";
  return (facts?.exposed ?? []).map(
    (exposed) =>
      `Non-administrators can change ${exposed.path}. ${state}. ` +
      `Check the script, then run in PowerShell: ${mending(exposed)}`,
  );
}

function mending({ path, isFolder, writers, owner }: ExposedPath): string {
  const icacls = `icacls '${path.replace(/['\u2018-\u201b]/g, '$&$&')}'`;
  const full = isFolder ? '(OI)(CI)F' : 'F';
  const removals = writers.map((sid) => `'*${sid}'`).join(' ');
  return [
    owner !== null && `${icacls} /setowner '*S-1-5-32-544'`,
    writers.length > 0 &&
      `${icacls} /inheritance:r /remove:g ${removals} /grant:r '*S-1-5-18:${full}' '*S-1-5-32-544:${full}'`,
  ]
    .filter((command) => command !== false)
    .join('; ');
}

/**
 * A boot id ends in a rising number: the BootId or the boot time. Only ids of the same form
 * compare.
 */
function isSameOrLater(boot: string, other: string): boolean {
  const form = (id: string): string => id.replace(/\d+$/, '');
  return form(boot) === form(other) && boot.localeCompare(other, 'en', { numeric: true }) >= 0;
}

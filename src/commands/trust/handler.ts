import type { TrustResult } from '../../report/types.js';
import { notRecorded, recordCommand } from '../../history/summary.js';
import { createDialer } from '../../ssh/dialer.js';
import { someOf } from '../../support/count.js';
import { readFingerprints } from './fingerprints.js';
import { trust } from './trust.js';
import type { Handler } from '../../cli/context.js';
import { hostsToDial } from '../../cli/node-keys.js';
import { withRunner } from '../../cli/runner.js';
import { Workspace } from '../../cli/workspace.js';

/** Each key is recorded whole or not at all, so Ctrl-C may simply end the process. */
const NEVER = new AbortController().signal;

export const trustCommand: Handler = (context) =>
  Workspace.use(context, async (workspace) => {
    const { flags, env, clock, terminal } = context;
    const fingerprints =
      flags.fingerprints === undefined ? undefined : await readFingerprints(flags.fingerprints);
    const hosts = (await hostsToDial(workspace, 'write')).filter(({ selected }) => selected);
    const reader = createDialer({ env });
    const result = await trust({
      hosts: hosts.map(({ summary: { name }, target }) => ({ name, target })),
      reader,
      fingerprints,
      confirm: async (question, preview) =>
        flags.yes === true ||
        fingerprints !== undefined ||
        (terminal.canAsk && terminal.confirm(question, preview, NEVER)),
      parallel: flags.parallel,
      clock,
      report: terminal.report,
    }).finally(() => reader.close());
    // A change to a local known_hosts file enters the cluster's history only with --reason.
    if (flags.reason !== undefined || hosts.some(({ target }) => target.pin)) {
      workspace.warn(await addToHistory(workspace, result));
    }
    return result;
  });

async function addToHistory(workspace: Workspace, { keys }: TrustResult): Promise<string[]> {
  const names = keys.filter(({ status }) => status === 'recorded').map(({ name }) => name);
  if (names.length === 0) return [];
  const detail = `Recorded the host key of ${someOf(names)}`;
  return withRunner(workspace, NEVER, (run) => recordCommand(run, 'trust', { detail })).catch(
    (error: unknown) => [notRecorded(error)],
  );
}

import { setMaxListeners } from 'node:events';
import pLimit from 'p-limit';
import { abortable } from '../support/abortable.js';
import type { HostReader } from '../windows/types.js';
import { throwIfStopped } from '../support/verdicts.js';
import type { Member, ReadOnlyRun } from '../rollout/context.js';

/**
 * A host that takes longer to connect frees its `--parallel` slot, and queues again once connected.
 */
const PATIENCE_MS = 1000;
/**
 * How many slow connections may be pending. With the default 32 slots, this stays within 256 open
 * files.
 */
const MAX_WAITING = 160;

export type Attempt<Host, T> =
  { readonly host: Host; readonly value: T } | { readonly host: Host; readonly error: unknown };

/** Reads from many hosts at once. A host that fails or hangs does not delay the others. */
export async function inParallel<Host extends Member<HostReader>, T>(
  run: Pick<ReadOnlyRun, 'parallel' | 'clock' | 'report'> & { readonly stop?: AbortSignal },
  activity: string,
  hosts: readonly Host[],
  read: (host: Host) => Promise<T>,
): Promise<Attempt<Host, T>[]> {
  const working = pLimit(run.parallel);
  let done = 0;
  const progress = (): void =>
    run.report({ type: 'activity', text: activity, done, total: hosts.length });

  async function connectAndRead(host: Host): Promise<T> {
    const { reading } = await working(async () => {
      throwIfStopped(run);
      const connected = host.windows.connect(run.stop);
      if (await settlesSoon(connected)) return { reading: await read(host) };
      return { reading: connected.then(() => working(read, host)) };
    });
    return reading;
  }

  async function settlesSoon(promise: Promise<void>): Promise<boolean> {
    const timer = new AbortController();
    try {
      const patience = run.clock.sleep(PATIENCE_MS, timer.signal).then(() => false);
      return await Promise.race([promise.then(() => true), patience]);
    } finally {
      timer.abort(null);
    }
  }

  throwIfStopped(run);
  if (run.stop) setMaxListeners(0, run.stop);
  progress();
  const attempts = pLimit(run.parallel + MAX_WAITING).map(hosts, async (host) => {
    try {
      return { host, value: await connectAndRead(host) };
    } catch (error) {
      return { host, error };
    } finally {
      host.windows.close();
      done += 1;
      if (!run.stop?.aborted) progress();
    }
  });
  // Reading changes nothing, so a request to stop need not wait for it.
  return run.stop ? abortable(attempts, run.stop).finally(() => throwIfStopped(run)) : attempts;
}

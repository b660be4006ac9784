import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import type { Socket } from 'node:net';
import { setImmediate, setTimeout } from 'node:timers/promises';

const LAST_OUTPUT_MS = 200;

/** For `spawn`: the program gets no terminal, and `killGroup` reaches all that it starts. */
export const OWN_GROUP = { detached: process.platform !== 'win32', windowsHide: true };

export function killGroup({ pid }: ChildProcess, signal: NodeJS.Signals): void {
  try {
    if (pid !== undefined) process.kill(OWN_GROUP.detached ? -pid : pid, signal);
  } catch {
    // The processes have already exited.
  }
}

/**
 * Waits for a program's exit and last output. Does not wait for its children, such as a browser,
 * which keep its pipes open. Throws if the program could not be started.
 */
export async function ended(child: ChildProcess): Promise<void> {
  const closed = new Promise((resolve) => child.once('close', resolve));
  try {
    await once(child, 'exit');
    const lastOutput = setTimeout(LAST_OUTPUT_MS, null, { ref: false }).then(() => setImmediate());
    await Promise.race([closed, lastOutput]);
  } finally {
    for (const pipe of [child.stdout, child.stderr]) (pipe as Socket | null)?.unref();
  }
}

import { execFile } from 'node:child_process';
import { join } from 'node:path';
import type { Fleet } from '../fleet/types.js';

/** Runs the real kubectl as cluster admin. `output` holds both of its streams. */
export function kubectl({ dir }: Fleet, ...args: string[]) {
  return new Promise<{ ok: boolean; output: string }>((resolve) => {
    execFile(join(dir, 'kubectl'), args, { timeout: 120_000 }, (error, stdout, stderr) =>
      resolve({ ok: !error, output: stdout + stderr }),
    );
  });
}

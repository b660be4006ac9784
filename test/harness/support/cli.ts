import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseDocument } from 'yaml';
import type { FleetResult } from '../../../src/results/types.js';
import { waitFor } from '../fleet/wait.js';

export const BIN =
  process.env.WPROXY_BIN ?? fileURLToPath(new URL('../../../bin/wproxy.js', import.meta.url));
const LONGEST_RUN_MS = 5 * 60_000;

interface Folder {
  dir: string;
  /** Another build than today's. */
  bin?: string;
}

/** Starts the built CLI in a fleet's folder, which is also its home. */
export function startWproxy(
  { dir, bin = BIN }: Folder,
  args: string[],
  env: NodeJS.ProcessEnv = {},
  limitMs = LONGEST_RUN_MS,
) {
  const child = spawn(process.execPath, [bin, ...args], {
    cwd: dir,
    env: { PATH: process.env.PATH, HOME: dir, USERPROFILE: dir, ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
    timeout: limitMs,
    killSignal: 'SIGKILL',
  });
  const output = { stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text));
  return {
    child,
    output,
    done: once(child, 'close').then(([code]) => ({ code: code as number | null, ...output })),
    /** Resolves once the progress lines match. */
    reached: (progress: RegExp) =>
      waitFor(
        `progress matching ${progress}`,
        () => {
          if (progress.test(output.stderr)) return true;
          if (child.exitCode === null) return false;
          throw new Error(`wproxy ended first:\n${output.stderr}${output.stdout}`);
        },
        LONGEST_RUN_MS,
      ),
  };
}

export function wproxy(folder: Folder, args: string[], env?: NodeJS.ProcessEnv) {
  return startWproxy(folder, args, env).done;
}

/** Runs a command with `-o json`. */
export async function wproxyJson<Result = FleetResult>(
  folder: Folder,
  args: string[],
  env?: NodeJS.ProcessEnv,
) {
  const ended = await wproxy(folder, [...args, '-o', 'json'], env);
  return { ...ended, json: JSON.parse(ended.stdout) as Result };
}

/** Sets dotted keys in the fleet's inventory; undefined removes one. */
export async function editInventory({ dir }: Folder, changes: Record<string, unknown>) {
  const path = join(dir, 'inventory.yaml');
  const document = parseDocument(await readFile(path, 'utf8'));
  for (const [key, value] of Object.entries(changes)) {
    if (value === undefined) document.deleteIn(key.split('.'));
    else document.setIn(key.split('.'), document.createNode(value));
  }
  await writeFile(path, String(document));
}

/** Commit 2fdd91d, built from this repository's history with the dependencies that it had. */
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const COMMIT = '2fdd91d';
const REPOSITORY = fileURLToPath(new URL('../..', import.meta.url));

/** Returns its folder. Only the first call on a machine builds it. */
export function oldBuild(): string {
  const folder = join(homedir(), '.cache', 'wproxy-upgrade', COMMIT);
  if (existsSync(folder)) return folder;
  if (
    spawnSync('git', ['cat-file', '-e', `${COMMIT}^{commit}`], { cwd: REPOSITORY }).status !== 0
  ) {
    throw new Error(
      `These tests build commit ${COMMIT}, which git does not find in ${REPOSITORY}. ` +
        'Run them in a full clone, or after git fetch --unshallow.',
    );
  }

  // Built beside its place, so that a build that broke off is never taken for a whole one.
  mkdirSync(dirname(folder), { recursive: true });
  const scratch = mkdtempSync(`${folder}-`);
  const run = (program: string, ...args: string[]) =>
    execFileSync(program, args, { cwd: scratch, timeout: 10 * 60_000 });
  try {
    run('git', '-C', REPOSITORY, 'archive', `--output=${join(scratch, 'source.tar')}`, COMMIT);
    run('tar', '-xf', 'source.tar');
    run('npm', 'ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund');
    run(process.execPath, 'build.js');
    renameSync(scratch, folder);
  } catch (error) {
    // Another test process may have finished first.
    if (!existsSync(folder)) throw error;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
  return folder;
}

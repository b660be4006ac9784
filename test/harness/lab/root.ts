/** Runs the container tools, which need root or sudo without a password. */
import { attempt, type Outcome, run } from './processes.js';

export const IS_ROOT = process.getuid?.() === 0;

const SUDO = IS_ROOT ? [] : ['sudo', '--non-interactive'];
const SLOW = { timeout: 10 * 60_000 };

export function asRoot(...command: string[]): Promise<string> {
  const [program, ...args] = [...SUDO, ...command];
  return run(program, args, SLOW);
}

export function attemptAsRoot(...command: string[]): Promise<Outcome> {
  const [program, ...args] = [...SUDO, ...command];
  return attempt(program, args, SLOW);
}

/**
 * As `asRoot`, with its temporary files in `dir`. No mount or child outlives the command, even if it
 * is killed. `binds` lists folders by the path at which the command alone sees them.
 */
export function asRootIn(dir: string, command: string[], binds: Record<string, string> = {}) {
  const mountEach = 'while [ "$1" != -- ]; do mount -n --bind "$2" "$1"; shift 2; done; shift';
  return asRoot(
    ...['env', `TMPDIR=${dir}`, 'unshare', '--mount', '--pid', '--mount-proc', '--kill-child'],
    ...['sh', '-ec', `${mountEach}; exec "$@"`, 'sh', ...Object.entries(binds).flat(), '--'],
    ...command,
  );
}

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

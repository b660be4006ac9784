/** Whether a person is there to answer a question, and how to show it to them. */
import { fstatSync, openSync, readFileSync } from 'node:fs';
import { isatty, WriteStream } from 'node:tty';

const STDOUT = 1;
const STDERR = 2;
const SCREEN = process.platform === 'win32' ? '\\\\.\\CONOUT$' : '/dev/tty';

/** True for `wproxy sync 2>&1 | tee log`. False for cron, `nohup` and `>log 2>&1`. */
export function isAttended(): boolean {
  if (!process.stdin.isTTY) return false;
  return process.stderr.isTTY || ([STDOUT, STDERR].some(mayBeWatched) && !isInBackground());
}

/** A pipe such as `| grep` would hold a question back, so it goes to the terminal itself. */
export async function onScreen<T>(work: (screen: NodeJS.WriteStream) => Promise<T>): Promise<T> {
  if (process.stderr.isTTY) return work(process.stderr);
  const screen = new WriteStream(openSync(SCREEN, 'r+'));
  try {
    return await work(screen);
  } finally {
    screen.destroy();
  }
}

function mayBeWatched(descriptor: number): boolean {
  const target = fstatSync(descriptor);
  // Some shells, such as ksh, build their pipelines from sockets.
  return isatty(descriptor) || target.isFIFO() || target.isSocket();
}

/**
 * The shell suspends a background job that reads the terminal. Node can detect one only on Linux.
 */
function isInBackground(): boolean {
  if (process.platform !== 'linux') return false;
  const stat = readFileSync('/proc/self/stat', 'utf8');
  const [, , group, , , foregroundGroup] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return group !== foregroundGroup;
}

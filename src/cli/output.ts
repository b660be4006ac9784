// Notices when a result does not reach its file, as on a full disk.
import { writeFileSync } from 'node:fs';
import { Socket } from 'node:net';
import { setImmediate } from 'node:timers/promises';
import { hasCode } from '../support/errors.js';
import { EXIT_CODES } from './exit-code.js';

/** Lets `run` finish whatever happens to the output, and then fails if some of it was lost. */
export async function failingOnLostOutput(run: () => Promise<number>): Promise<number> {
  const { stdout, stderr } = process;
  let code: number | undefined;
  stderr.on('error', () => undefined);
  stdout.on('error', (error: Error) => {
    // It is no failure if the reader has gone, as after `| head` or a closed terminal.
    if (code !== undefined || stdout.isTTY || hasCode(error, 'EPIPE', 'ECONNRESET')) return;
    code = EXIT_CODES.failed;
    // At once, because `watch` does not end.
    stderr.write(
      `Error: Cannot write the result to standard output: ${error.message}\n` +
        'Make room on that disk, or send the output elsewhere. The work itself is not affected.\n',
    );
  });
  const own = await run();
  await setImmediate();
  return code ?? own;
}

/** When a write to a file fits only in part, Node's own stream silently drops the rest. */
export function writeWhole(stream: NodeJS.WritableStream & { fd: number }, text: string): void {
  if (stream instanceof Socket) return void stream.write(text);
  try {
    writeFileSync(stream.fd, text);
  } catch (error) {
    stream.emit('error', error);
  }
}

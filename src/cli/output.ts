// Notices when a result does not reach its file, as on a full disk.
import { writeFileSync } from 'node:fs';
import { Socket } from 'node:net';
import { setImmediate } from 'node:timers/promises';
import { hasCode } from '../support/errors.js';
import { EXIT_CODES } from './exit-code.js';

/** Lets `run` finish whatever happens to the output, and then fails if some of it was lost. */
export async function failingOnLostOutput(run: () => Promise<number>): Promise<number> {
  const { stdout, stderr } = process;
  const failures: Error[] = [];
  stderr.on('error', () => undefined);
  stdout.on('error', (error: Error) => {
    // A reader that has gone away, as `head` or a closed terminal does, wants no more.
    if (!stdout.isTTY && !hasCode(error, 'EPIPE', 'ECONNRESET')) failures.push(error);
  });
  const code = await run();
  await setImmediate();
  const [failure] = failures;
  if (failure === undefined) return code;
  stderr.write(
    `Error: Cannot write the result to standard output: ${failure.message}\n` +
      'Make room on that disk, or send the output elsewhere. The command itself ran to its end.\n',
  );
  return EXIT_CODES.failed;
}

/** For a file, Node's own stream drops the rest of a write that fits only in part. */
export function writeWhole(stream: NodeJS.WritableStream & { fd: number }, text: string): void {
  if (stream instanceof Socket) return void stream.write(text);
  try {
    writeFileSync(stream.fd, text);
  } catch (error) {
    stream.emit('error', error);
  }
}

import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { Duplex } from 'node:stream';
import { ended, killGroup, OWN_GROUP } from '../support/child-process.js';
import { messageOf } from '../support/errors.js';
import { lastWords, unreachable } from './failures.js';
import { shellSafe } from './shell-safety.js';
import type { Tokens } from './tokens.js';
import type { ProxyCommand, SshTarget } from './types.js';

const KEPT_OUTPUT = 4096;
/** Between SIGTERM and SIGKILL, so that a cloud's program can end its session. */
const GRACE_MS = 2000;

/** Runs a ProxyCommand as ssh does, but without a terminal, so that it cannot prompt. */
export function runProxyCommand(
  target: SshTarget,
  { command, tokens }: ProxyCommand,
  env: NodeJS.ProcessEnv,
): Duplex {
  const values: Tokens = { ...tokens, h: target.address, '%': '%' };
  const filled = command.replace(/%([hknpr%])/g, (_, letter: string) =>
    shellSafe(values[letter] ?? ''),
  );
  const child = spawn(filled, {
    ...OWN_GROUP,
    shell: (process.platform !== 'win32' && env.SHELL) || true,
    env: { ...env, SSH_ASKPASS_REQUIRE: 'never' },
  });
  const remedy = 'Run the ProxyCommand by hand. It cannot prompt, so log in to its service first.';
  return tunnelThrough(child, (words) =>
    unreachable(target, `its ProxyCommand ended: ${words}`, remedy),
  );
}

/** A program's input and output as a socket. Destroying it ends all that the program started. */
export function tunnelThrough(
  child: ChildProcessWithoutNullStreams,
  failure: (lastWords: string) => Error,
): Duplex {
  const { stdin, stdout, stderr } = child;
  const kill = (): void => killGroup(child, 'SIGKILL');
  let said = '';
  stderr
    .setEncoding('utf8')
    .on('data', (text: string) => (said = (said + text).slice(-KEPT_OUTPUT)));
  const exit = ended(child).then(
    () => lastWords(said) || `exit code ${String(child.exitCode ?? child.signalCode)}`,
    messageOf,
  );
  const socket = new Duplex({
    read: () => stdout.resume(),
    // A failed write means that the program has ended, and its exit says why.
    write: (chunk: Buffer, _encoding, done) => stdin.write(chunk, () => done()),
    destroy(error, done) {
      killGroup(child, 'SIGTERM');
      for (const pipe of [stdin, stdout, stderr]) pipe.destroy();
      const timer = setTimeout(kill, GRACE_MS);
      void exit.then(() => {
        clearTimeout(timer);
        kill();
      });
      done(error);
    },
  });
  stdin.on('error', () => undefined);
  stdout.on('data', (chunk: Buffer) => socket.push(chunk) || stdout.pause());
  void exit.then((words) => socket.destroy(failure(words)));
  return socket;
}

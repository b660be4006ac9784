import type { EventEmitter } from 'node:events';
import type { Readable } from 'node:stream';
import type { OutputBudget, Printer } from './output-budget.js';
import type { ExecResult } from './types.js';

/** An ssh2 channel, or an ssh process. */
type Command = EventEmitter & { readonly stdout: Readable; readonly stderr: Readable };

/** Gathers what one command prints, within the run's budget. */
export class CommandOutput implements Printer {
  #chunks: Record<'stdout' | 'stderr', Buffer[]> | null = { stdout: [], stderr: [] };
  #exitCode: number | null = null;
  #onCutOff: Printer['cutOff'] | undefined;

  constructor(private readonly budget: OutputBudget) {}

  listenTo(command: Command, onCutOff: Printer['cutOff']): void {
    this.#onCutOff = onCutOff;
    const into = (stream: 'stdout' | 'stderr') => (chunk: Buffer) => {
      if (!this.#chunks) return;
      this.#chunks[stream].push(chunk);
      this.budget.charge(this, chunk);
    };
    command.stdout.on('data', into('stdout')).on('error', () => undefined);
    command.stderr.on('data', into('stderr'));
    command.on('exit', (code: number | null) => (this.#exitCode = code));
  }

  read(): ExecResult {
    return {
      stdout: Buffer.concat(this.#chunks?.stdout ?? []).toString(),
      stderr: Buffer.concat(this.#chunks?.stderr ?? []).toString(),
      exitCode: this.#exitCode,
    };
  }

  cutOff(cause: string): void {
    this.discard();
    this.#onCutOff?.(cause);
  }

  discard(): void {
    this.#chunks = null;
    this.budget.release(this);
  }
}

import type { CommandResult } from '../report/types.js';
import type { Clock } from '../support/clock.js';
import type { Flags } from './options.js';
import type { Terminal } from './terminal.js';

export interface Context {
  readonly flags: Flags;
  readonly env: NodeJS.ProcessEnv;
  readonly clock: Clock;
  readonly terminal: Terminal;
}

export type Handler = (context: Context) => Promise<CommandResult>;

/** A command that reports many results itself, and goes on until it is asked to stop. */
export interface Service {
  readonly serve: (context: Context) => Promise<void>;
}

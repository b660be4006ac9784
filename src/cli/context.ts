import type { Contact } from '../inventory/contact.js';
import type { Inventory } from '../inventory/types.js';
import type { ShownCertificate } from '../proxy/types.js';
import type { CommandResult } from '../report/types.js';
import type { PasswordBudgets } from '../ssh/credentials.js';
import type { Standing } from '../state/problems.js';
import type { Clock } from '../support/clock.js';
import type { Flags } from './options.js';
import type { Terminal } from './terminal.js';

export interface Context {
  readonly flags: Flags;
  readonly env: NodeJS.ProcessEnv;
  readonly clock: Clock;
  readonly terminal: Terminal;
  /** Aborted by the first signal that a command handles. */
  readonly stop: AbortController;
  readonly memory: Memory;
  /** Absent where each run counts its refused logins anew. */
  readonly budgets?: PasswordBudgets;
}

/** What the runs of one inventory have found out. It outlasts a failure, and a run of `watch`. */
export interface Memory {
  /** Absent while the inventory has a mistake. */
  inventory?: Inventory;
  contact?: Contact;
  certificates?: readonly ShownCertificate[];
  metrics?: string;
  /** The standing problem as the lock last had it, and a later one that the lock could not take. */
  recorded?: Standing;
  unrecorded?: Standing;
}

export type Handler = (context: Context) => Promise<CommandResult>;

/** A command that reports many results itself, and goes on until it is asked to stop. */
export interface Service {
  readonly serve: (context: Context) => Promise<void>;
}

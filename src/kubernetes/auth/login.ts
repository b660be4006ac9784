import type { Clock } from '../../support/clock.js';
import type { Environment } from './kubeconfig.js';

/** Where a login may talk to the admin. */
export interface LoginTerminal {
  readonly canAsk: boolean;
  /** Writes to stderr, and keeps progress off that line. */
  interject(text: string): void;
}

export interface LoginOptions {
  readonly env: Environment;
  readonly clock: Clock;
  readonly terminal?: LoginTerminal;
  /** Ends a login that is still running. */
  readonly signal: AbortSignal;
}

/** What a credential plugin or an identity provider hands out. */
export interface Issued {
  readonly token?: string | null;
  readonly cert?: string | null;
  readonly key?: string | null;
  /** In milliseconds since 1970. */
  readonly expiresAt: number;
}

/** Keeps a credential until it expires or is refused. Concurrent requests share one renewal. */
export class Login {
  #renewal: Promise<Issued> | null = null;
  #held: Issued | null = null;

  constructor(
    private readonly issue: () => Promise<Issued>,
    private readonly clock: Clock,
  ) {}

  async credential(): Promise<Issued> {
    if (this.#held && this.clock.date().getTime() < this.#held.expiresAt) return this.#held;
    this.#renewal ??= this.issue()
      .then((issued) => (this.#held = issued))
      .finally(() => (this.#renewal = null));
    return this.#renewal;
  }

  /** Keeps a newer credential when the 401 for an older one arrives late. */
  discard(refused: Issued): void {
    if (this.#held === refused) this.#held = null;
  }
}

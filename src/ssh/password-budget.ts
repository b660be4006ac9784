import { abortable } from '../support/abortable.js';
import { formatEndpoint } from '../support/endpoint.js';
import { WproxyError } from '../support/errors.js';
import type { OnQueued, SshTarget } from './types.js';

const MAX_REFUSALS = 3;

/** Reports the host's answer. Only the first call counts. */
export type Settle = (wasAccepted: boolean) => void;

/**
 * Keeps one account's password from being refused so often in a run that the account is locked.
 * One host tries it first, and no more hosts try it at once than may still refuse it.
 */
export class PasswordBudget {
  /** The host of each refusal. */
  #refusals: string[] = [];
  #unanswered = 0;
  #wasLastAccepted = false;
  readonly #waiting: (() => void)[] = [];

  /** Waits until the password may be sent to `target`. Throws if it may no longer be sent at all. */
  async take(target: SshTarget, signal: AbortSignal, onQueued?: OnQueued): Promise<Settle> {
    const isQueued = !this.#hasRoom();
    const granted = new Promise<Settle>((resolve, reject) => {
      this.#waiting.push(() => {
        if (signal.aborted) reject(signal.reason as Error);
        else if (this.#isSpent()) reject(this.#spent(target));
        else resolve(this.#grant(formatEndpoint(target), signal));
      });
    });
    if (isQueued) onQueued?.(granted.catch(() => undefined));
    this.#advance();
    return abortable(granted, signal);
  }

  /** A password that gets no answer counts as refused: the domain may have counted it. */
  #grant(host: string, signal: AbortSignal): Settle {
    let isSettled = false;
    const giveUp = (): void => settle(false);
    const settle: Settle = (wasAccepted) => {
      if (isSettled) return;
      isSettled = true;
      signal.removeEventListener('abort', giveUp);
      this.#unanswered--;
      this.#wasLastAccepted = wasAccepted;
      // A booting host refuses even the right password. Its login resets Windows' count too.
      if (wasAccepted) this.#refusals = this.#refusals.filter((other) => other !== host);
      else this.#refusals.push(host);
      this.#advance();
    };
    this.#unanswered++;
    signal.addEventListener('abort', giveUp);
    return settle;
  }

  #advance(): void {
    while (this.#waiting.length > 0 && this.#hasRoom()) this.#waiting.shift()?.();
  }

  #hasRoom(): boolean {
    const atOnce = this.#wasLastAccepted ? MAX_REFUSALS - this.#refusals.length : 1;
    return this.#isSpent() || this.#unanswered < atOnce;
  }

  #isSpent(): boolean {
    return this.#refusals.length >= MAX_REFUSALS;
  }

  #spent({ user }: SshTarget): WproxyError {
    const hosts = [...new Set(this.#refusals)].join(', ');
    return new WproxyError(
      'ssh-auth-failed',
      `The password of ${user} was not sent, so that the account is not locked: it has failed ${MAX_REFUSALS} times in this run, at ${hosts}`,
      'Correct the password. If only those hosts have another, give it in their entries, or leave them out with --limit.',
    );
  }
}

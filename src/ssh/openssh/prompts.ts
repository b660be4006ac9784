import type { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { loginRefused } from '../failures.js';
import type { Settle } from '../password-budget.js';
import type { SshTarget } from '../types.js';

/** Answers what one ssh would ask at a terminal: the inventory's secrets, and nothing else. */
export class Prompts {
  #settle: Settle | undefined;

  constructor(
    private readonly target: SshTarget,
    private readonly permit: () => Promise<Settle>,
  ) {}

  /** If this rejects, end ssh: given no answer, it would try an empty password. */
  async answer(askpass: Socket): Promise<void> {
    for await (const prompt of createInterface({ input: askpass })) {
      askpass.end(`${await this.#answerTo(prompt)}\n`);
      return;
    }
  }

  /** Reads from ssh's log whether the password was accepted, if only as a first step. */
  end(log: string): void {
    const accepted =
      /^(Authenticated .*using "|debug1: Authentication succeeded \()(password|keyb)/m;
    this.#settle?.(accepted.test(log));
  }

  async #answerTo(prompt: string): Promise<string> {
    const { password, passphrase } = this.target;
    // A server's own question starts with `(user@host)`, so it cannot ask for the passphrase.
    if (prompt.startsWith('Enter passphrase for')) return passphrase?.reveal() ?? '';
    if (!password || !/^\(|password/i.test(prompt)) return '';
    if (this.#settle) throw loginRefused(this.target, ['ssh tried the password']);
    this.#settle = await this.permit();
    return password.reveal();
  }
}

import type { ProgressEvent } from '../results/events.js';
import type { Standing } from '../state/problems.js';
import type { SyncResult } from './causes.js';
import { notificationFor } from './notification.js';
import { afterEvent, afterResult } from './tell-once.js';
import type { Fault } from './webhook.js';

/** Returns why the notification did not arrive, or null. */
export type Send = (notification: object) => Promise<Fault | null>;

/** Stores a change, and never throws. It may call `change` more than once. */
export type Update = (change: (standing: Standing) => Standing) => Promise<unknown>;

const MAX_UNDELIVERED = 5;

/** Sends notifications in order and in the background: no node waits for one. */
export class Notifier {
  #done: Promise<unknown> = Promise.resolve();
  #warnings: string[] = [];
  readonly #refusals: string[] = [];

  constructor(
    private readonly cluster: string,
    private readonly update: Update,
    private readonly send: Send | undefined,
  ) {}

  hear(event: ProgressEvent): void {
    if (!this.send || !notificationFor(event, this.cluster)) return;
    this.#then((standing) => afterEvent(standing, event, this.cluster));
  }

  /** Records a sync's problem or its end, and tells of either. */
  conclude(result: SyncResult, now: Date): void {
    const { cluster, send } = this;
    this.#then((standing) => afterResult(standing, result, { cluster, canTell: !!send, now }));
  }

  /** Waits for the last notification, and returns a warning for each that did not arrive. */
  async finish(): Promise<string[]> {
    await this.#done;
    return [...this.#refusals, ...this.#warnings];
  }

  #then(change: (standing: Standing) => Standing): void {
    const { send } = this;
    this.#done = this.#done.then(() => (send ? this.#deliver(change, send) : this.update(change)));
  }

  /** Takes the notifications out of the record first, so that of two runs only one sends them. */
  async #deliver(change: (standing: Standing) => Standing, send: Send): Promise<void> {
    let due: Standing['undelivered'] = [];
    await this.update((standing) => {
      const next = change(standing);
      due = next.undelivered;
      return { ...next, undelivered: [] };
    });
    this.#warnings = [];
    for (const [index, notification] of due.entries()) {
      const fault = await send(notification);
      if (fault === null) continue;
      const warningOf = ({ event }: typeof notification): string =>
        `The webhook did not accept the notification "${event}": ${fault.reason}. Check notify.webhook and its receiver.`;
      if (fault.isFinal) {
        // Kept, it would hold up all later ones, such as a halt.
        this.#refusals.push(warningOf(notification));
        continue;
      }
      const left = due.slice(index).slice(-MAX_UNDELIVERED);
      this.#warnings = left.map((each) => `${warningOf(each)} The next sync tries again.`);
      await this.update((it) => ({ ...it, undelivered: [...left, ...it.undelivered] }));
      return;
    }
  }
}

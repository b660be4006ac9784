import type { ProgressEvent } from '../results/events.js';
import { type Notification, notificationFor } from './notification.js';

/** Returns why the notification did not arrive, or null. */
export type Send = (notification: Notification) => Promise<string | null>;

/** Sends notifications in order and in the background: no node waits for one. */
export class Notifier {
  #sent: Promise<void> = Promise.resolve();
  readonly #warnings: string[] = [];

  constructor(
    private readonly cluster: string,
    private readonly send: Send,
  ) {}

  hear(event: ProgressEvent): void {
    const notification = notificationFor(event, this.cluster);
    if (!notification) return;
    this.#sent = this.#sent.then(async () => {
      const fault = await this.send(notification);
      if (fault === null) return;
      this.#warnings.push(
        `The webhook did not accept the notification "${notification.event}": ${fault}. Check notify.webhook and its receiver.`,
      );
    });
  }

  /** Waits for the last notification, and returns a warning for each that was lost. */
  async finish(): Promise<string[]> {
    await this.#sent;
    return this.#warnings;
  }
}

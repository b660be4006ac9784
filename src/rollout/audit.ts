import type { Cluster, ClusterNode } from '../kubernetes/types.js';
import { messageOf } from '../support/errors.js';

type NodeEvent = Parameters<Cluster['recordEvent']>[1];

/** Records Events in order and in the background: a rollout never waits for, or fails on, one. */
export class Audit {
  #sent: Promise<void> = Promise.resolve();
  #failure: string | null = null;

  constructor(private readonly cluster: Cluster | null) {}

  record(node: ClusterNode | null, event: NodeEvent): void {
    const { cluster } = this;
    if (cluster === null || node === null) return;
    this.#sent = this.#sent
      .then(() => cluster.recordEvent(node, event))
      .catch((error: unknown) => {
        this.#failure ??= messageOf(error);
      });
  }

  /** Waits for the last Event, and returns a warning if any was lost. */
  async finish(): Promise<string[]> {
    await this.#sent;
    return this.#failure === null ? [] : [`Some Events were not recorded: ${this.#failure}`];
  }
}

import type { ClusterNode } from '../../kubernetes/types.js';
import type { HostPlan } from '../../plan/plan.js';
import { withDeadline } from '../../support/clock.js';
import { formatDuration } from '../../support/duration.js';
import { hasCode, WproxyError } from '../../support/errors.js';
import type { HostFacts } from '../../windows/types.js';
import { isTransient } from '../transient.js';
import type { Turn } from './turn.js';
import { Unhealthy, unmetBy } from './verification.js';

const POLL_MS = 1000;
/** Reading one Node costs far less than a login and a PowerShell do. */
const NODE_POLL_MS = 500;
/** Refused logins, repeated every second, would lock the account or get us banned by sshd. */
const POLL_AFTER_REFUSAL_MS = 15_000;
const MAX_RESTART_REQUESTS = 3;
/** A look that took longer may have been stuck, and have seen the host only at its very end. */
const USUAL_LOOK_MS = 2000;

export interface Proof {
  readonly facts: HostFacts;
  readonly plan: HostPlan;
}

interface Sighting {
  readonly facts: HostFacts;
  /** From when the host counts as having been watched. */
  readonly since: number;
}

/** Waits until a restarted host is back, its Node Ready and its services right, and stays so. */
export class Comeback {
  readonly #staleBootIds: Set<string>;
  #restartRequestsLeft: number;
  /** What to blame if time runs out, weightiest first. */
  #hostMissing: string | null = 'it has not been reached';
  #nodeMissing: string | null = 'it has not been read';
  #unmet: Unhealthy | null = null;

  constructor(
    private readonly turn: Turn,
    private readonly planFor: (facts: HostFacts) => HostPlan,
    restartConfirmed: boolean,
  ) {
    this.#staleBootIds = new Set(turn.record.staleBootIds);
    this.#restartRequestsLeft = restartConfirmed ? 0 : MAX_RESTART_REQUESTS;
  }

  async prove(): Promise<Proof> {
    const { clock, inventory } = this.turn.rollout.run;
    const ended = new AbortController();
    const deadline = {
      ms: inventory.rollout.rebootTimeoutMs + inventory.rollout.settleMs,
      expired: () => this.#timedOut(formatDuration(inventory.rollout.rebootTimeoutMs)),
      signal: this.turn.lock.lost,
    };
    try {
      return await withDeadline(clock, deadline, async (expiry) => {
        const signal = AbortSignal.any([expiry, ended.signal]);
        this.turn.begin('wait');
        for (;;) {
          const proof = await this.#attempt(signal);
          if (proof) return proof;
          await clock.sleep(POLL_MS, signal);
        }
      });
    } finally {
      ended.abort();
    }
  }

  async #attempt(signal: AbortSignal): Promise<Proof | null> {
    const { clock, inventory } = this.turn.rollout.run;
    const [{ facts, since }, readyAt] = await Promise.all([
      this.#newBoot(signal),
      this.#readyNode(signal).then(() => clock.now()),
    ]);
    this.turn.begin('verify');
    if (!this.#verify(facts)) return null;

    this.turn.begin('settle');
    const settledAt = Math.max(since, readyAt) + inventory.rollout.settleMs;
    await clock.sleep(Math.max(0, settledAt - clock.now()), signal);
    const { facts: settled } = await this.#newBoot(signal);
    if (settled.boot !== facts.boot) {
      this.turn.detail('the host has restarted again by itself');
      if (facts.bootId !== null) this.#staleBootIds.add(facts.bootId);
      return null;
    }
    const node = await this.#readNode();
    return node === null || node?.ready || !this.#needsReady() ? this.#verify(settled) : null;
  }

  #verify(facts: HostFacts): Proof | null {
    const plan = this.planFor(facts);
    this.#unmet = unmetBy(plan, this.turn.record);
    if (this.#unmet === null) return { facts, plan };
    if (!this.#unmet.mayPass) throw this.#unmet;
    this.turn.detail(this.#unmet.message);
    return null;
  }

  async #newBoot(signal: AbortSignal): Promise<Sighting> {
    const { turn } = this;
    for (;;) {
      const seen = await this.#look(signal).catch((error: unknown) => {
        signal.throwIfAborted();
        if (!(error instanceof WproxyError)) throw error;
        return error;
      });
      if (seen instanceof WproxyError) {
        this.#hostMissing = seen.message;
      } else if (seen.facts.machine !== turn.record.machine) {
        this.#hostMissing = `another machine, ${seen.facts.computerName}, answers at its address`;
      } else if (seen.facts.boot === turn.record.boot) {
        this.#hostMissing = 'it never went down';
        await this.#askAgain(signal);
      } else {
        this.#hostMissing = null;
        return seen;
      }
      const refused = seen instanceof WproxyError && !isTransient(seen);
      await turn.rollout.run.clock.sleep(refused ? POLL_AFTER_REFUSAL_MS : POLL_MS, signal);
    }
  }

  async #look(signal: AbortSignal): Promise<Sighting> {
    const { clock } = this.turn.rollout.run;
    const askedAt = clock.now();
    const facts = await this.turn.observe(signal);
    return { facts, since: clock.now() - askedAt <= USUAL_LOOK_MS ? askedAt : clock.now() };
  }

  /** The host turns down a request meant for an earlier boot, so this cannot restart it twice. */
  async #askAgain(signal: AbortSignal): Promise<void> {
    if (this.#restartRequestsLeft === 0) return;
    this.#restartRequestsLeft -= 1;
    await this.turn.cordonAndDrain(signal);
    signal.throwIfAborted();
    if (await this.turn.restart()) this.#restartRequestsLeft = 0;
    this.turn.begin('wait');
  }

  async #readyNode(signal: AbortSignal): Promise<void> {
    let heartbeatAtBoot: string | undefined;
    while (this.#needsReady()) {
      const node = await this.#readNode();
      if (node === null) break;
      if (node) {
        // Without a bootID, only a status posted after the host was seen back is known to be fresh.
        if (this.#hostMissing === null) heartbeatAtBoot ??= node.heartbeat;
        const fresh =
          node.bootId === ''
            ? heartbeatAtBoot !== undefined && node.heartbeat !== heartbeatAtBoot
            : !this.#staleBootIds.has(node.bootId);
        if (fresh && node.ready) {
          this.turn.detail('its Node is Ready');
          break;
        }
        this.#nodeMissing = node.ready ? 'its status is from before the restart' : 'it is NotReady';
      }
      await this.turn.rollout.run.clock.sleep(NODE_POLL_MS, signal);
    }
    this.#nodeMissing = null;
  }

  /** Undefined while the API server cannot be read; if that lasts, the lock is lost anyway. */
  async #readNode(): Promise<ClusterNode | null | undefined> {
    try {
      return await this.turn.site.node();
    } catch (error) {
      if (!hasCode(error, 'api-unavailable')) throw error;
      return undefined;
    }
  }

  /** Old values cannot be expected to make a node Ready that was not Ready before. */
  #needsReady(): boolean {
    return this.turn.record.goal === 'sync' || this.turn.record.wasReady;
  }

  #timedOut(waited: string): Unhealthy {
    if (this.#hostMissing !== null) {
      return new Unhealthy(
        'host-not-back',
        `The host is not back ${waited} after its restart: ${this.#hostMissing}`,
        'Look at its console. Once it is back, the next run checks and uncordons it.',
      );
    }
    if (this.#nodeMissing === null && this.#unmet) return this.#unmet;
    return new Unhealthy(
      'node-not-ready',
      `The Node is not Ready ${waited} after the restart: ${this.#nodeMissing ?? 'it does not stay so'}`,
      "Read the kubelet's log. A proxy that cuts it off from the API server is the usual cause.",
    );
  }
}

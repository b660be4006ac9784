import type { ClusterNode } from '../../kubernetes/types.js';
import { withDeadline } from '../../support/clock.js';
import { formatDuration } from '../../support/duration.js';
import { hasCode, WproxyError } from '../../support/errors.js';
import type { HostFacts } from '../../windows/types.js';
import { afterNodeGate, hookApplies } from '../gates/hooks.js';
import type { Verdict } from '../../support/verdicts.js';
import { type Finding, planFor, type Turn } from './context.js';
import { hostProblem, Unhealthy, workloadProblem } from './health.js';
import { imagesToProve, pullProblem } from './pulls.js';
import { HostWatch, OutOfReach } from './wait-for-boot.js';

const POLL_MS = 1000;
/** Reading one Node costs far less than a login and a PowerShell do. */
const NODE_POLL_MS = 500;
/** A network plugin that is starting may cut a connection, and a registry may have a bad moment. */
const PULL_TRIES = 3;

/** Waits until a restarted host is back, its Node healthy and its services right, and stays so. */
export async function verify(turn: Turn): Promise<Finding> {
  try {
    const verification = new Verification(turn);
    const facts = await verification.prove();
    const error = await askHook(turn, verification);
    if (error) return { outcome: { type: 'unhealthy' }, error };
    return { outcome: { type: 'healthy' }, facts };
  } catch (error) {
    if (error instanceof OutOfReach) return { outcome: { type: 'out-of-reach' }, error };
    if (!(error instanceof Unhealthy)) throw error;
    return {
      outcome: { type: error.code === 'node-not-ready' ? 'not-ready' : 'unhealthy' },
      error,
    };
  }
}

async function askHook(turn: Turn, verification: Verification): Promise<Verdict> {
  const { hooks, record, store, lock } = turn;
  if (!hookApplies(hooks, 'afterNode', record)) return null;
  turn.begin('verify');
  turn.report({ type: 'step-detail', detail: 'running the afterNode hook' });
  const asking = afterNodeGate(hooks, { ...record, node: store.name }, lock.lost);
  const lapse = await verification.lapseDuring(asking, 'the afterNode hook ran');
  const problem = (await asking) ?? lapse ?? (await verification.nodeProblem());
  // The node was proved before the hook, so an API server that is silent now is not held against it.
  return hasCode(problem, 'api-unavailable') ? null : problem;
}

/** One check, with no waiting. */
export async function isHealthyNow(turn: Turn, facts: HostFacts): Promise<boolean> {
  if (hostProblem(planFor(turn, facts), turn.record)) return false;
  if (pullProblem(facts, turn.record)) return false;
  return (await new Verification(turn).nodeProblem()) === null;
}

class Verification {
  readonly #watch: HostWatch;
  readonly #staleBootIds: Set<string>;
  #heartbeatAtBoot: string | undefined;
  /** The problem to report if the deadline passes. */
  #nodeProblem: WproxyError | null = apiSilent();
  #hostProblem: Unhealthy | null = null;
  readonly #failedPulls: Unhealthy[] = [];

  constructor(private readonly turn: Turn) {
    this.#watch = new HostWatch(turn);
    this.#staleBootIds = new Set(turn.record.staleBootIds);
  }

  async prove(): Promise<HostFacts> {
    const { clock, inventory, lock } = this.turn;
    const ended = new AbortController();
    const deadline = {
      ms: inventory.rollout.rebootTimeoutMs + inventory.rollout.settleMs,
      expired: () => this.#timedOut(),
      signal: lock.lost,
    };
    try {
      return await withDeadline(clock, deadline, async (expiry) => {
        const signal = AbortSignal.any([expiry, ended.signal]);
        this.turn.begin('wait');
        for (;;) {
          const facts = await this.#attempt(signal);
          if (facts) return facts;
          await clock.sleep(POLL_MS, signal);
        }
      });
    } finally {
      ended.abort();
    }
  }

  /** Null when the Node is as healthy as the turn has to leave it. */
  async nodeProblem(): Promise<WproxyError | null> {
    const { cluster, record } = this.turn;
    const node = await this.#watch.readNode();
    if (node === undefined) return apiSilent();
    // Old values cannot be expected to make a node Ready that was not Ready before.
    if (node === null || cluster === null || (record.goal !== 'sync' && !record.wasReady)) {
      return null;
    }
    const fresh = this.#isFresh(node);
    if (!node.ready) return this.#notReady('it is NotReady');
    if (!fresh) return this.#notReady('its status is from before the restart');
    return workloadProblem(cluster, node, record).catch((error: unknown) => {
      if (hasCode(error, 'api-unavailable')) return apiSilent();
      throw error;
    });
  }

  /** Watches a healthy Node until `work` ends. Returns the first lapse, even if it has passed since. */
  async lapseDuring(work: Promise<unknown>, when: string): Promise<Unhealthy | null> {
    const { clock, record, store } = this.turn;
    const ended = new AbortController();
    let lapse: Unhealthy | null = null;
    const keepLooking = async (): Promise<void> => {
      while (!lapse && store.name !== null) {
        await clock.sleep(NODE_POLL_MS, ended.signal);
        const node = await this.#watch.readNode();
        if (node && (!node.ready || (record.hadNetwork && node.networkUnavailable))) {
          const [code, what] = node.ready
            ? (['network-unavailable', 'lost its network'] as const)
            : (['node-not-ready', 'turned NotReady'] as const);
          lapse = new Unhealthy(code, `The Node ${what} while ${when}`, "Read the kubelet's log.");
        }
      }
    };
    // Whatever ends the watch early shows again in the check that follows it.
    keepLooking().catch(() => undefined);
    await work.finally(() => ended.abort());
    return lapse;
  }

  async #attempt(signal: AbortSignal): Promise<HostFacts | null> {
    const { clock, inventory, record } = this.turn;
    const [{ facts, since }, healthyAt] = await Promise.all([
      this.#watch.newBoot(signal),
      this.#healthyNode(signal).then(() => clock.now()),
    ]);
    this.turn.begin('verify');
    if (!this.#passes(facts)) return null;

    this.turn.begin('settle');
    const settledAt = Math.max(since, healthyAt) + inventory.rollout.settleMs;
    const settling = clock.sleep(Math.max(0, settledAt - clock.now()), signal);
    const lapse = await this.lapseDuring(settling, 'it was settling');
    const { facts: settled } = await this.#watch.newBoot(signal, imagesToProve(record));
    if (settled.boot !== facts.boot) {
      this.#tell('the host has restarted again by itself');
      if (facts.bootId !== null) this.#staleBootIds.add(facts.bootId);
      this.#heartbeatAtBoot = undefined;
      return null;
    }
    if (lapse && record.goal === 'sync') throw lapse;
    this.#nodeProblem = apiSilent();
    this.#nodeProblem = await this.nodeProblem();
    const isProved = this.#nodeProblem === null && this.#passes(settled) && this.#pulls(settled);
    return isProved ? settled : null;
  }

  #pulls(facts: HostFacts): boolean {
    const problem = pullProblem(facts, this.turn.record);
    if (problem === null) return true;
    if (this.#failedPulls.push(problem) === PULL_TRIES) throw problem;
    this.#tell(problem.message);
    return false;
  }

  #passes(facts: HostFacts): boolean {
    const problem = hostProblem(planFor(this.turn, facts), this.turn.record);
    if (problem && !problem.mayPass) throw problem;
    if (problem) this.#tell(problem.message);
    this.#hostProblem = problem;
    return problem === null;
  }

  async #healthyNode(signal: AbortSignal): Promise<void> {
    while ((this.#nodeProblem = await this.nodeProblem())) {
      if (hasCode(this.#nodeProblem, 'network-unavailable', 'pod-not-ready')) {
        this.#tell(this.#nodeProblem.message);
      }
      await this.turn.clock.sleep(NODE_POLL_MS, signal);
    }
    const { store, record } = this.turn;
    if (store.name !== null && (record.goal === 'sync' || record.wasReady)) {
      this.#tell('its Node is Ready');
    }
  }

  /** Without a bootID, only a status posted after the host was seen back is known to be fresh. */
  #isFresh({ bootId, heartbeat }: ClusterNode): boolean {
    if (bootId !== '') return !this.#staleBootIds.has(bootId);
    if (this.turn.record.phase === 'stuck') return true;
    if (this.#watch.missing === null) this.#heartbeatAtBoot ??= heartbeat;
    return this.#heartbeatAtBoot !== undefined && heartbeat !== this.#heartbeatAtBoot;
  }

  #timedOut(): WproxyError {
    if (this.#watch.missing !== null) return this.#watch.notBack();
    const known = this.#nodeProblem ?? this.#hostProblem ?? this.#failedPulls.at(-1);
    return known ?? this.#notReady('it does not stay Ready');
  }

  #notReady(cause: string): Unhealthy {
    const waited = formatDuration(this.turn.inventory.rollout.rebootTimeoutMs);
    return new Unhealthy(
      'node-not-ready',
      `The Node is not Ready ${waited} after the restart: ${cause}`,
      "Read the kubelet's log. A proxy that cuts it off from the API server is the usual cause.",
    );
  }

  #tell(detail: string): void {
    this.turn.report({ type: 'step-detail', detail });
  }
}

/** The node is not at fault, so the turn stays open and nothing is halted. */
function apiSilent(): WproxyError {
  return new WproxyError(
    'api-unavailable',
    'Cannot check the health of the Node, because the API server does not answer',
    'Run wproxy again once the API server answers. It finishes this node first.',
  );
}

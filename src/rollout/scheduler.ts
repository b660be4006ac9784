import type { Assessed } from '../fleet/assess.js';
import type { ObservedFleet } from '../fleet/observe.js';
import type { BudgetUse } from '../kubernetes/types.js';
import { needsRestart } from '../plan/plan.js';
import { warn } from '../results/events.js';
import { turnOn, type TurnRecord } from '../state/turn-record.js';
import { asWproxyError, type WproxyError } from '../support/errors.js';
import { enforce, mostSevere, throwIfStopped, type Verdict } from '../support/verdicts.js';
import type { WindowsHost } from '../windows/types.js';
import { admit } from './admission.js';
import type { LockedRun } from './context.js';
import { ChangedNodes, type Harmed } from './gates/changed-nodes.js';
import { haltGate, windowGate } from './gates/fleet.js';
import { beforeNodeGate, hookApplies } from './gates/hooks.js';
import { budgetOf, parkedNodes } from './gates/node.js';
import { runGates, type Scene, shutGate } from './gates/table.js';
import { isExempt } from './gates/window.js';
import { changeInPlace } from './in-place.js';
import type { Objective } from './objective.js';
import { haltFor, putBack } from './put-back.js';
import type { TurnStart } from './turn/context.js';
import { runTurn } from './turn/run-turn.js';
import type { TurnEnd } from './turn/summary.js';
import { inOrder, suspectsAmong } from './waves.js';

type Host = Assessed<WindowsHost>;

export interface Queue {
  readonly fleet: ObservedFleet<WindowsHost>;
  readonly objective: Objective;
  readonly hosts: readonly Host[];
  /** The turns of earlier runs that this run has taken over. */
  readonly recovered: readonly TurnEnd[];
}

interface RunningTurn {
  readonly queued: Host;
  /** The disruption budgets that cover its pods. Empty once the node is drained. */
  budgets: readonly BudgetUse[];
}

/** Gives each host its turns, and returns how they ended. Throws what ended the run early, if anything. */
export async function schedule(run: LockedRun, queue: Queue): Promise<TurnEnd[]> {
  if (run.ignoreWindow && windowGate({ ...run, ignoreWindow: false })) {
    warn(run, 'This run went ahead outside the maintenance window, with --ignore-window.');
  }
  const inPlace = await changeInPlace(run, queue);
  const failed = new Set(
    inPlace.filter(({ outcome }) => outcome.error).map(({ record }) => record.host),
  );
  const hosts = queue.hosts.filter(
    ({ host, plan }) => needsRestart(plan) && !failed.has(host.name),
  );
  return [...inPlace, ...(await new Scheduler(run, { ...queue, hosts }).restartAll())];
}

/**
 * Hosts pass the gates one at a time, so two cannot take the same free place. Their turns then run side
 * by side, up to `rollout.maxUnavailable`.
 */
class Scheduler {
  readonly #running = new Set<RunningTurn>();
  readonly #ends: TurnEnd[] = [];
  readonly #stops: WproxyError[] = [];
  /** Changed nodes that have come to harm, and have yet to be put back. */
  readonly #harmed: Harmed[] = [];
  readonly #changed: ChangedNodes;
  readonly #parked: ReadonlySet<string> | null;
  readonly #exhausted = new Set<string>();
  #announce = (): void => undefined;

  constructor(
    private readonly run: LockedRun,
    private readonly queue: Queue,
  ) {
    this.#changed = new ChangedNodes(run, queue.fleet.places);
    this.#parked = parkedNodes(queue.fleet.nodes, run.inventory.rollout, run.clock.date());
  }

  async restartAll(): Promise<TurnEnd[]> {
    const noteStop = (error: unknown): void => void this.#stops.push(asWproxyError(error));
    await this.#admitAll().catch(noteStop);
    while (this.#running.size > 0) await this.#listen();
    if (!this.run.held.lost.aborted) await this.#putHarmedBack().catch(noteStop);
    const wasPutBack = this.#ends.some(({ ending }) => ending === 'restored');
    enforce(mostSevere([...this.#stops, wasPutBack ? haltGate(this.run, this.run.state()) : null]));
    return this.#ends;
  }

  async #lookAgain(): Promise<Verdict> {
    const harmed = await this.#changed.harmed(this.run);
    for (const each of harmed) {
      await haltFor(this.run, this.queue.objective, each);
      this.#changed.dealWith(each);
      this.#harmed.push(each);
    }
    return harmed.length > 0 ? haltGate(this.run, this.run.state()) : null;
  }

  /** One at a time, and those that are down first, since that takes nothing more down. */
  async #putHarmedBack(): Promise<void> {
    await this.run.nodes('fresh');
    for (;;) {
      const halted = await this.#lookAgain();
      if (halted) this.#stops.unshift(halted);
      const harmed = this.#harmed
        .splice(0)
        .sort((a, b) => Number(a.node.ready) - Number(b.node.ready));
      if (harmed.length === 0) return;
      for (const each of harmed) {
        enforce(await putBack(this.run, this.queue.objective, each, () => this.#freshScene(true)));
      }
    }
  }

  async #admitAll(): Promise<void> {
    const { run } = this;
    const { hosts, recovered } = this.queue;
    if (hosts.length === 0) return;
    const { maxUnavailable, window } = run.inventory.rollout;
    const budget = budgetOf(maxUnavailable, await run.nodes());
    // The first host that has to wait for the window ends the run.
    const waits = ({ node }: Host): number => Number(!isExempt(window, node));
    const ordered = inOrder(hosts, budget, {
      interrupted: new Set(recovered.map(({ record }) => record.host)),
      suspects: suspectsAmong(hosts, run.clock.date()),
    }).toSorted((a, b) => waits(a) - waits(b));

    for (const [index, queued] of ordered.entries()) {
      const budgets = await this.#waitForRoom(queued, budget);
      if (budgets === null) return;
      const start = await this.#admit(queued, { index: index + 1, total: hosts.length });
      if (!start) continue;
      // A halt may have come while this host was passing the gates.
      await run.held.confirm();
      await runGates('cordon', await this.#scene());
      if (this.#stops.length > 0) return;
      void this.#take(start, { queued, budgets });
    }
  }

  async #admit(queued: Host, place: TurnStart['place']): Promise<TurnStart | null> {
    const { run } = this;
    const { objective } = this.queue;
    const passGates = async (): Promise<TurnStart | null> => {
      await run.held.confirm();
      await runGates('next-host', await this.#scene());
      const start = await admit(run, {
        queued,
        objective,
        place,
        mayRestart: true,
        scene: () => this.#freshScene(),
      });
      // A trouble that has begun meanwhile is waited out first, or the gates' answers would be stale.
      return start && (await this.#changed.look(run)).troubled.length > 0 ? passGates() : start;
    };
    let start = await passGates();
    if (start && (await this.#awaitBudgets(start))) start = await passGates();
    if (!start || start.record.inPlace || !hookApplies(run.hooks, 'beforeNode', objective)) {
      return start;
    }

    const { host, node, record } = start;
    const turn = { ...place, host: host.name, restoring: false };
    run.report({ type: 'step-detail', turn, detail: 'running the beforeNode hook' });
    // The connection might not outlive a slow hook.
    host.windows.close();
    const signals = { stop: run.stop, lost: run.held.lost };
    enforce(await beforeNodeGate(run.hooks, { ...record, node: node?.name ?? null }, signals));
    // A hook may take minutes, so ask the gates again.
    return passGates();
  }

  /** A cordon would only take the node away while its drain cannot start. False if it can. */
  async #awaitBudgets({ host, node, record, place }: TurnStart): Promise<boolean> {
    const { run } = this;
    const { rollout } = run.inventory;
    if (!run.cluster || !node || record.inPlace || rollout.waitForBudgets) return false;
    const turn = { ...place, host: host.name, restoring: record.goal === 'restore' };
    const waiting = run.cluster.awaitBudgets(node.name, {
      ...rollout,
      timeoutMs: rollout.drainTimeoutMs,
      exhausted: this.#exhausted,
      signal: AbortSignal.any([run.stop, run.held.lost]),
      onProgress(detail) {
        // The connection might not outlive the wait.
        host.windows.close();
        run.report({ type: 'step-detail', turn, detail });
      },
    });
    return waiting.finally(() => throwIfStopped(run));
  }

  /** Returns the disruption budgets that cover the host's pods, or null if the run is ending. */
  async #waitForRoom(queued: Host, budget: number): Promise<BudgetUse[] | null> {
    const { cluster } = this.run;
    while (this.#stops.length === 0) {
      const news = this.#listen();
      if (
        this.#running.size === 0 ||
        (this.#running.size < budget && (await this.#hasRoom(queued)))
      ) {
        const budgets =
          budget > 1 && queued.node && cluster ? await cluster.budgetsOn(queued.node.name) : [];
        if (![...this.#running].some((turn) => compete(turn.budgets, budgets))) return budgets;
      }
      await news;
    }
    return null;
  }

  async #hasRoom({ host, node: known }: Host): Promise<boolean> {
    const scene = await this.#scene();
    const node = scene.nodes.find(({ name }) => name === known?.name) ?? known;
    return (await shutGate('beside-others', { ...scene, next: { host, node } })) === null;
  }

  /** For the gates that let a node be cordoned. */
  async #freshScene(isPutBack = false): Promise<Scene> {
    await this.run.nodes('fresh');
    return this.#scene(isPutBack);
  }

  /** A turn that only awaits its workloads keeps its place, unless a node is to be put back. */
  async #scene(isPutBack = false): Promise<Scene> {
    const { run } = this;
    const seen = await run.nodes();
    const running = [...this.#running].map(({ queued }) => queued);
    const begun = new Set(running.map(({ node }) => node?.name));
    const nodes = seen.map((node) =>
      begun.has(node.name) ? { ...node, unschedulable: true } : node,
    );
    const restarted = [...this.queue.recovered, ...this.#ends].filter((end) => end.restarted);
    const names = [
      ...restarted.map(({ record }) => record.host),
      ...running.map(({ host }) => host.name),
    ];
    const holdsPlace = (turn: TurnRecord | null): boolean =>
      turn !== null && !(isPutBack && turn.phase === 'returning');
    const wave = {
      parked: this.#parked,
      open: nodes.filter((node) => begun.has(node.name) || holdsPlace(turnOn(node))),
      passed: this.#ends
        .filter(({ outcome, record }) => outcome.status === 'changed' && !record.inPlace)
        .map(({ record }) => record),
    };
    return {
      run,
      state: run.state(),
      nodes,
      restarted: new Set(names).size,
      wave,
      lookAgain: () => this.#lookAgain(),
      exhausted: this.#exhausted,
    };
  }

  async #take(start: TurnStart, turn: RunningTurn): Promise<void> {
    this.#running.add(turn);
    const onDrained = (): void => {
      if (turn.budgets.length === 0) return;
      turn.budgets = [];
      this.#announce();
    };
    try {
      const end = await runTurn(this.run, { ...start, changed: this.#changed, onDrained });
      this.#ends.push(end);
      if (end.stop) this.#stops.push(end.stop);
    } catch (error) {
      this.#stops.push(asWproxyError(error));
    }
    this.#running.delete(turn);
    this.#announce();
  }

  /** Settles when a turn is drained or has ended. */
  #listen(): Promise<void> {
    return new Promise((resolve) => (this.#announce = resolve));
  }
}

/** Two drains that wait for the same budget would take evictions from each other, and both time out. */
function compete(ours: readonly BudgetUse[], theirs: readonly BudgetUse[]): boolean {
  return ours.some((a) => theirs.some((b) => a.name === b.name && (a.scarce || b.scarce)));
}

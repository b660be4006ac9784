import type { BudgetUse } from '../kubernetes/types.js';
import { asWproxyError, type WproxyError } from '../support/errors.js';
import type { WindowsHost } from '../windows/types.js';
import { admit, askHook } from './admission.js';
import type { Assessed } from '../fleet/assess.js';
import { hookApplies } from './gates/hooks.js';
import { availabilityGate, budgetGate, budgetOf } from './gates/node.js';
import { isExempt } from './gates/window.js';
import type { Objective } from './objective.js';
import type { Rollout } from './rollout.js';
import { enforce, type Verdict, weightiest } from './context.js';
import type { TurnRecord } from '../state/turn-record.js';
import { takeTurn, type TurnStart } from './take-turn.js';
import { inOrder, zoneOf } from './waves.js';

type Host = Assessed<WindowsHost>;

export interface Queue {
  readonly objective: Objective;
  readonly hosts: readonly Host[];
  /** Names of the hosts whose turns an earlier run had begun. */
  readonly interrupted: readonly string[];
}

/** What may end a run between two hosts. */
export interface RunGates {
  halted(): Promise<Verdict>;
  /** Also reads the source again. */
  mayGoOn(): Promise<Verdict>;
}

interface InHand {
  readonly queued: Host;
  /** The disruption budgets that cover its pods. Empty once the node is drained. */
  budgets: readonly BudgetUse[];
}

/**
 * Gives each host its turn. Hosts pass the gates one at a time, so two cannot take the same free
 * place. Their turns then run in parallel, up to `rollout.maxUnavailable`. Throws the error that
 * ended the run early, if any.
 */
export function restartNodes(rollout: Rollout, queue: Queue, gates: RunGates): Promise<void> {
  return new Scheduler(rollout, queue, gates).run();
}

class Scheduler {
  readonly #inHand = new Set<InHand>();
  readonly #stops: WproxyError[] = [];
  readonly #passed: TurnRecord[] = [];
  #announce = (): void => undefined;

  constructor(
    private readonly rollout: Rollout,
    private readonly queue: Queue,
    private readonly gates: RunGates,
  ) {}

  async run(): Promise<void> {
    try {
      await this.#admitAll();
    } catch (error) {
      this.#stops.push(asWproxyError(error));
    }
    while (this.#inHand.size > 0) await this.#listen();
    enforce(weightiest(this.#stops));
  }

  async #admitAll(): Promise<void> {
    const { rollout, gates } = this;
    const { hosts, interrupted } = this.queue;
    if (hosts.length === 0) return;
    const { maxUnavailable, window } = rollout.run.inventory.rollout;
    const budget = budgetOf(maxUnavailable, await rollout.nodes());
    // The first host that has to wait for the window ends the run.
    const waits = ({ node }: Host): number => Number(!isExempt(window, node));
    const ordered = inOrder(hosts, interrupted, budget).toSorted((a, b) => waits(a) - waits(b));

    for (const [index, queued] of ordered.entries()) {
      const budgets = await this.#waitForRoom(queued, budget);
      if (budgets === null) return;
      const start = await this.#admit(queued, { index: index + 1, total: hosts.length });
      if (!start) continue;
      // Another turn may have failed while this host was passing the gates.
      enforce(await gates.halted());
      if (this.#stops.length > 0) return;
      void this.#take(start, { queued, budgets });
    }
  }

  async #admit(queued: Host, place: TurnStart['place']): Promise<TurnStart | null> {
    const { rollout, gates } = this;
    const { objective } = this.queue;
    const { hooks } = rollout.run;
    const passGates = async (): Promise<TurnStart | null> => {
      enforce(await gates.mayGoOn());
      return admit(rollout, objective, queued, place);
    };
    const start = await passGates();
    if (!start || !hookApplies(hooks, 'beforeNode', objective)) return start;
    await askHook(rollout, hooks, start);
    // A hook may take minutes, so check the gates again.
    return passGates();
  }

  /** Returns the disruption budgets that cover the host's pods, or null if the run is ending. */
  async #waitForRoom(queued: Host, budget: number): Promise<BudgetUse[] | null> {
    const { cluster } = this.rollout.run;
    while (this.#stops.length === 0) {
      const news = this.#listen();
      if (this.#inHand.size === 0 || (await this.#hasRoom(queued, budget))) {
        const budgets =
          budget > 1 && queued.node && cluster ? await cluster.budgetsOn(queued.node.name) : [];
        if (![...this.#inHand].some((turn) => compete(turn.budgets, budgets))) return budgets;
      }
      await news;
    }
    return null;
  }

  /** Whether this host may start while other turns run. When none runs, `admit` alone decides. */
  async #hasRoom({ node: known }: Host, budget: number): Promise<boolean> {
    const { run, results, openNodes } = this.rollout;
    const { canary, minAvailable, maxUnavailable } = run.inventory.rollout;
    const turns = [...this.#inHand].map(({ queued }) => queued);
    const restarts =
      results.restarted + turns.filter(({ host }) => !results.hasRestarted(host)).length;
    // A node that was NotReady ran no pods, so it is no canary for a Ready node.
    const canaries = this.#passed.filter(({ wasReady }) => wasReady || !known?.ready);
    if (canaries.length < canary || restarts >= run.maxRestarts) return false;
    if (Math.max(turns.length, openNodes.size) >= budget) return false;
    if (turns.some(({ node }) => zoneOf(node) !== zoneOf(known))) return false;

    const nodes = await this.rollout.nodes();
    const node = nodes.find(({ name }) => name === known?.name);
    return (
      !node ||
      !(availabilityGate(node, nodes, minAvailable) ?? budgetGate(node, nodes, maxUnavailable))
    );
  }

  async #take(start: TurnStart, turn: InHand): Promise<void> {
    this.#inHand.add(turn);
    const onDrained = (): void => {
      if (turn.budgets.length === 0) return;
      turn.budgets = [];
      this.#announce();
    };
    const stop = await takeTurn(this.rollout, { ...start, onDrained }).then(
      (end) => end.stop,
      asWproxyError,
    );
    if (stop) this.#stops.push(stop);
    if (this.rollout.results.of(start.host.name)?.status === 'changed') {
      this.#passed.push(start.record);
    }
    this.#inHand.delete(turn);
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

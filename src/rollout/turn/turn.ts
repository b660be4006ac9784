import type { ClusterNode, HeldLock } from '../../kubernetes/types.js';
import { hasCode, messageOf } from '../../support/errors.js';
import type { HostFacts, WriteRequest } from '../../windows/types.js';
import { checkAvailability, checkFleetGates } from '../checks/gates.js';
import { leftAlone } from '../checks/neighbours.js';
import type { TurnPosition } from '../events.js';
import { observeRequest } from '../../plan/observe-request.js';
import type { Halt, Step } from '../results.js';
import type { Rollout } from '../rollout.js';
import { Deferral, type Member } from '../run.js';
import { addHalt } from '../state/halts.js';
import { abandonHint, type TurnRecord } from '../state/turn-record.js';
import { isTransient, persistently } from '../transient.js';
import { type Site, siteOf } from './site.js';

const EVENTS: Partial<Record<Step, [reason: string, message: string]>> = {
  cordon: ['ProxyCordon', 'Cordoning'],
  drain: ['ProxyDrain', 'Draining'],
  write: ['ProxyWrite', 'Writing settings'],
  restart: ['ProxyRestart', 'Restarting'],
  wait: ['ProxyWait', 'Waiting for the node to return'],
  verify: ['ProxyVerify', "Checking the services' processes"],
  settle: ['ProxySettle', 'Letting the node settle'],
  uncordon: ['ProxyUncordon', 'Releasing the node'],
};

export interface TurnSetting {
  readonly rollout: Rollout;
  readonly lock: HeldLock;
  readonly host: Member;
  readonly node: ClusterNode | null;
  readonly place: Pick<TurnPosition, 'index' | 'total'>;
}

/** The single steps of a node's turn. Each is safe to repeat, and none decides what comes next. */
export class Turn {
  readonly rollout: Rollout;
  readonly lock: HeldLock;
  readonly host: Member;
  readonly node: ClusterNode | null;
  readonly site: Site;
  isReleased = false;
  #record: TurnRecord;
  #step: Step = 'observe';

  constructor(
    private readonly setting: TurnSetting,
    record: TurnRecord,
  ) {
    ({ rollout: this.rollout, lock: this.lock, host: this.host, node: this.node } = setting);
    this.site = siteOf(this.rollout.run.cluster, setting.node, this.lock);
    this.#record = record;
  }

  get record(): TurnRecord {
    return this.#record;
  }

  /** The step that is under way, or that failed. */
  get step(): Step {
    return this.#step;
  }

  async update(changes: Partial<TurnRecord>): Promise<void> {
    const record = { ...this.#record, ...changes };
    await this.lock.confirm();
    await this.site.save(this.#record.owner, record);
    this.#record = record;
  }

  async cordonAndDrain(stop?: AbortSignal): Promise<void> {
    if (this.#record.phase !== 'draining') await this.#gateIfUncordoned();
    this.begin('cordon');
    await this.lock.confirm();
    this.#record = await this.site.cordon(this.#record);

    this.begin('drain');
    const settings = this.rollout.run.inventory.rollout;
    const node = await this.site.node();
    await this.lock.confirm();
    await this.site.drain({
      ...settings,
      timeoutMs: settings.drainTimeoutMs,
      nodeReady: node?.ready ?? false,
      signal: stop ? AbortSignal.any([stop, this.lock.lost]) : this.lock.lost,
      onProgress: (detail) => this.detail(detail),
    });
  }

  async write(request: WriteRequest): Promise<void> {
    this.begin('write');
    await persistently(this.rollout.run.clock, async () => {
      await this.lock.confirm();
      await this.host.windows.write(request);
    });
  }

  /** Returns false when no answer came, which says nothing about whether the host will restart. */
  async restart(): Promise<boolean> {
    this.begin('restart');
    await this.update({ phase: 'restarting' });
    await this.lock.confirm();
    const { machine, boot } = this.#record;
    let answered = true;
    try {
      await this.host.windows.restart({ machine, boot });
    } catch (error) {
      if (hasCode(error, 'wrong-boot')) return true;
      if (!isTransient(error)) throw error;
      answered = false;
    }
    this.rollout.restarted.add(this.host.name);
    this.rollout.tally.amend(this.host, { restarted: true });
    return answered;
  }

  async release(): Promise<void> {
    const failedAt = this.#step;
    this.begin('uncordon');
    await this.site.release(this.#record.owner);
    this.isReleased = true;
    // Releasing is also how a failed turn is cleaned up, and then the earlier step is to blame.
    this.#step = failedAt;
  }

  async halt(error: unknown): Promise<Halt> {
    const halt = {
      revisions: [this.#record.revision],
      host: this.host.name,
      cause: messageOf(error),
      since: this.rollout.run.clock.date().toISOString(),
    };
    await addHalt(this.lock, halt);
    this.#audit('Warning', 'ProxyHalted', `Halted the rollout: ${halt.cause}`);
    return halt;
  }

  observe(signal = this.lock.lost): Promise<HostFacts> {
    const request = observeRequest(this.rollout.run.inventory);
    return this.host.windows.observe({ ...request, services: this.#record.services }, signal);
  }

  begin(step: Step): void {
    if (step === this.#step) return;
    this.#step = step;
    this.rollout.run.report({ type: 'step', turn: this.#position(), step });
    const event = EVENTS[step];
    if (event) this.#audit('Normal', ...event);
  }

  detail(detail: string): void {
    this.rollout.run.report({ type: 'step-detail', turn: this.#position(), detail });
  }

  end(ok: boolean, text: string): void {
    this.rollout.run.report({ type: 'turn-ended', turn: this.#position(), ok, text });
    this.#audit(ok ? 'Normal' : 'Warning', ok ? 'ProxyDone' : 'ProxyFailed', text);
  }

  /** Someone has put the node back to work in mid-turn, so taking it down is a new decision. */
  async #gateIfUncordoned(): Promise<void> {
    const { run, restarted } = this.rollout;
    const node = await this.site.node();
    if (!run.cluster || !node || node.unschedulable) return;
    const bar = leftAlone(node, run.inventory.cluster);
    if (bar) {
      throw new Deferral(
        bar.code,
        `${this.host.name}: ${bar.message}`,
        abandonHint(this.host.name),
      );
    }
    const nodes = await run.cluster.windowsNodes();
    checkFleetGates(run, { nodes, turns: [], restarts: restarted.size });
    checkAvailability(node, nodes, run.inventory.rollout.minAvailable);
  }

  #audit(type: 'Normal' | 'Warning', reason: string, text: string): void {
    const { goal, revision } = this.#record;
    const message = `${text} (${goal}, revision ${revision}, by ${this.rollout.run.identity})`;
    this.rollout.audit.record(this.node, { type, reason, message });
  }

  #position(): TurnPosition {
    const restoring = this.#record.goal === 'restore';
    return { ...this.setting.place, host: this.host.name, restoring };
  }
}

/** The part of a record that says which boot is to end. */
export function endingBoot(
  facts: HostFacts,
  node: ClusterNode | null,
): Pick<TurnRecord, 'boot' | 'staleBootIds'> {
  const bootIds = new Set([facts.bootId ?? '', node?.bootId ?? '']);
  return { boot: facts.boot, staleBootIds: [...bootIds].filter((bootId) => bootId !== '') };
}

import type { HeldLock, Notes } from '../../kubernetes/types.js';
import type { UninstalledHost, UninstallResult } from '../../report/types.js';
import { inParallel } from '../../fleet/in-parallel.js';
import { NodeMatcher } from '../../fleet/match.js';
import { newSummary, recordCommand } from '../../history/summary.js';
import type { RunSummary } from '../../results/types.js';
import { withRetries } from '../../windows/retries.js';
import { declined, Deferral, throwIfStopped } from '../../support/verdicts.js';
import type { LockingRun, Member, Run } from '../../rollout/context.js';
import { withLock } from '../../state/locking.js';
import { someOf } from '../../support/count.js';
import { messageOf, toProblem } from '../../support/errors.js';
import type { Installation } from '../../windows/types.js';
import { deleteLeasesCommand, eraseRecords, findRecords, type Records } from './records.js';

export interface UninstallRun
  extends LockingRun, Pick<Run, 'inventory' | 'hosts' | 'allHosts' | 'parallel'> {
  confirm(question: string, plan: UninstallResult): Promise<boolean>;
}

/** Takes wproxy's own files off the hosts, and then its records out of the cluster. Safe to repeat. */
export function uninstall(run: UninstallRun): Promise<UninstallResult> {
  return new Uninstall(run).conclude();
}

class Uninstall {
  readonly #hosts = new Map<Member, UninstalledHost>();
  readonly #warnings = new Set<string>();
  readonly #summary: RunSummary;
  #records: Pick<Records, 'names' | 'kept' | 'matcher'> = {
    names: [],
    kept: [],
    matcher: new NodeMatcher([]),
  };
  #erased = false;
  /** Set once the plan that is shown says that the records stay. */
  #keepsRecords = false;

  constructor(private readonly run: UninstallRun) {
    this.#summary = newSummary(run, 'uninstall', null);
  }

  async conclude(): Promise<UninstallResult> {
    try {
      if (await this.#plan()) await withLock(this.run, (lock) => this.#carryOut(lock));
      return this.#result();
    } catch (error) {
      const problem = toProblem(error);
      return this.#result(error instanceof Deferral ? { deferred: problem } : { error: problem });
    }
  }

  /** Only reads. False if there is nothing to remove. */
  async #plan(): Promise<boolean> {
    const { run } = this;
    const { notes } = await run.lock.read();
    await this.#findRecords(notes);
    await this.#onEachHost(run, 'Observing hosts', (host) => this.#look(host));
    // Some hosts' Nodes are known only now.
    await this.#findRecords(notes);
    this.#keepsRecords = !this.#mayErase();
    const erases = this.#mayErase() && this.#records.names.length > 0;
    if (!erases && this.#hostsThatAre('drift').length === 0) return false;

    const { kept } = this.#records;
    if (kept.length > 0) {
      this.#warnings.add(
        `wproxy also keeps Nodes that are not in this inventory: ${someOf(kept)}. Their records and the history stay.`,
      );
    }
    if (await run.confirm('Uninstall wproxy?', this.#result())) return true;
    throwIfStopped(run);
    throw declined();
  }

  async #carryOut(lock: HeldLock): Promise<void> {
    const { run } = this;
    try {
      // Another run may have written since the plan, so all is read again.
      const records = await this.#findRecords(lock.notes());
      // A request to stop starts no further removal, but waits for those that are under way.
      const unstoppable = { ...run, stop: undefined };
      await this.#onEachHost(unstoppable, "Removing wproxy's files", (host) =>
        this.#clear(host, lock),
      );
      throwIfStopped(run);
      if (!this.#mayErase()) return;
      await eraseRecords(run, lock, records);
      this.#erased = true;
    } finally {
      const cleared = this.#hostsThatAre('changed');
      const hasHistory = !this.#erased || this.#records.kept.length > 0;
      if (hasHistory && cleared.length > 0) {
        const detail = `Removed wproxy's files from ${someOf(cleared)}`;
        const warnings = await recordCommand(run, 'uninstall', { detail }, lock);
        for (const warning of warnings) this.#warnings.add(warning);
      }
    }
  }

  async #findRecords(notes: Notes): Promise<Records> {
    const hosts = this.run.allHosts.map((host) => this.#hosts.get(host) ?? host);
    return (this.#records = await findRecords(this.run, hosts, notes));
  }

  async #look(host: Member): Promise<Installation> {
    const found = await withRetries(this.run.clock, () => host.windows.installation());
    // With the wrong kubeconfig, one cluster's hosts and another's records would go.
    const node = this.run.cluster && this.#records.matcher.match(host, found.computerName).name;
    const { parts } = found;
    const status = parts.length > 0 ? 'drift' : 'in-sync';
    this.#note(host, { status, node, parts, error: undefined });
    return found;
  }

  async #clear(host: Member, lock: HeldLock): Promise<void> {
    throwIfStopped(this.run);
    const found = await this.#look(host);
    if (found.parts.length === 0) return;
    await withRetries(this.run.clock, async () => {
      throwIfStopped(this.run);
      await lock.confirm();
      if (found.parts.includes('shutdown-script')) {
        await host.windows.setShutdownScript(found, null);
      }
      await host.windows.removeFolder(found);
    });
    this.#note(host, { status: 'changed' });
    await this.#recordEvent(host);
  }

  /** Uninstall erases the history, so an Event records who ran it and why. */
  async #recordEvent(host: Member): Promise<void> {
    const { cluster, identity, reason } = this.run;
    const node = this.#records.matcher.guess(this.#hosts.get(host) ?? host);
    if (!cluster || !node) return;
    const message = `Removed wproxy's files (by ${identity}${reason ? `, reason: ${reason}` : ''})`;
    await cluster
      .recordEvent(node, { type: 'Normal', reason: 'ProxyUninstalled', message })
      .catch((error: unknown) =>
        this.#warnings.add(`Some Events were not recorded: ${messageOf(error)}`),
      );
  }

  async #onEachHost(
    pace: Parameters<typeof inParallel>[0],
    activity: string,
    work: (host: Member) => Promise<unknown>,
  ): Promise<void> {
    for (const attempt of await inParallel(pace, activity, this.run.hosts, work)) {
      if (!('error' in attempt) || attempt.error instanceof Deferral) continue;
      this.#note(attempt.host, { status: 'failed', error: toProblem(attempt.error) });
    }
  }

  /**
   * The records stay while any host may still have a ledger: a rollback needs them, and they hold
   * its host key.
   */
  #mayErase(): boolean {
    const { hosts, allHosts } = this.run;
    if (this.#keepsRecords) return false;
    return hosts.length === allHosts.length && this.#hostsThatAre('failed').length === 0;
  }

  #hostsThatAre(wanted: UninstalledHost['status']): string[] {
    return [...this.#hosts.values()].flatMap(({ name, status }) => (status === wanted ? name : []));
  }

  #note(host: Member, news: Pick<UninstalledHost, 'status'> & Partial<UninstalledHost>): void {
    const { name, address, port, user } = host;
    const node = this.#records.matcher.guess(host)?.name ?? null;
    const earlier = this.#hosts.get(host) ?? { name, address, port, user, node, parts: [] };
    this.#hosts.set(host, { ...earlier, ...news });
  }

  #result(ending: Pick<UninstallResult, 'error' | 'deferred'> = {}): UninstallResult {
    const { hosts, inventory, clock } = this.run;
    const { names, kept } = this.#records;
    const result = this.#status(ending);
    return {
      command: 'uninstall',
      result,
      warnings: [...this.#warnings],
      ...ending,
      hosts: hosts.flatMap((host) => this.#hosts.get(host) ?? []),
      records: {
        names,
        status: this.#erased ? 'removed' : this.#mayErase() ? 'to-remove' : 'kept',
        deleteLeases:
          inventory.cluster && kept.length === 0
            ? deleteLeasesCommand(inventory.cluster.lockNamespace)
            : null,
      },
      run: { ...this.#summary, endedAt: clock.date().toISOString(), result },
    };
  }

  #status({
    error,
    deferred,
  }: Pick<UninstallResult, 'error' | 'deferred'>): UninstallResult['result'] {
    if (error ?? this.#hostsThatAre('failed').length > 0) return 'failed';
    if (deferred) return 'deferred';
    return this.#erased || this.#hostsThatAre('changed').length > 0 ? 'changed' : 'in-sync';
  }
}

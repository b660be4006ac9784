import { isIP } from 'node:net';
import { internalAddresses } from '../../kubernetes/nodes.js';
import type { ClusterNode } from '../../kubernetes/types.js';
import { observeRequest } from '../../plan/observe-request.js';
import { withDeadline } from '../../support/clock.js';
import { formatDuration } from '../../support/duration.js';
import { hasCode, WproxyError } from '../../support/errors.js';
import type { HostFacts } from '../../windows/types.js';
import { isTransient, withRetries } from '../../windows/retries.js';
import { abandonHint } from '../../state/turn-record.js';
import type { Turn } from './context.js';
import { imagesToProve } from './pulls.js';

const POLL_MS = 1000;
/** Refused logins, repeated every second, would lock the account or get us banned by sshd. */
const POLL_AFTER_REFUSAL_MS = 15_000;
/** A password gets only three tries, so the last must come after the host has found its domain. */
const POLL_AFTER_SECOND_REFUSAL_MS = 90_000;
/** A slower observation may have hung, so the settle time counts from its end, not its start. */
const USUAL_LOOK_MS = 2000;

export interface Sighting {
  readonly facts: HostFacts;
  /** The earliest time from which the settle time may count. */
  readonly since: number;
}

/** The host cannot be observed, and waiting longer would not help. */
export class OutOfReach extends WproxyError {}

/** Polls the host of a turn until it answers. Follows its Node to a new address. */
export class HostWatch {
  /** Why the host has not been seen. Null once it has. */
  missing: string | null = 'it has not been reached';

  constructor(private readonly turn: Turn) {}

  /** Waits until the host answers, in any boot. Returns the error if it never does. */
  async anyBoot(): Promise<HostFacts | WproxyError> {
    const { clock, record, lock, inventory } = this.turn;
    const deadline = {
      ms: inventory.rollout.rebootTimeoutMs,
      expired: () => this.notBack(),
      signal: lock.lost,
    };
    try {
      return await withDeadline(clock, deadline, async (signal) => {
        await this.readNode();
        if (record.phase !== 'stuck') return (await this.#until(() => true, signal)).facts;
        // An earlier run already waited for this stuck node, so try only a few times.
        const look = (): Promise<Sighting> => this.#look(signal, imagesToProve(record));
        return (await withRetries(clock, look).catch(outOfReach)).facts;
      });
    } catch (error) {
      if (error instanceof OutOfReach) return error;
      throw error;
    }
  }

  /** The same look tries to pull `images`. */
  newBoot(signal: AbortSignal, images?: readonly string[]): Promise<Sighting> {
    return this.#until(({ boot }) => boot !== this.turn.record.boot, signal, images);
  }

  /** Undefined while the API server cannot be read, and null outside Kubernetes. */
  async readNode(): Promise<ClusterNode | null | undefined> {
    const node = await this.turn.store.node().catch((error: unknown) => {
      if (hasCode(error, 'api-unavailable')) return undefined;
      throw error;
    });
    if (node) this.#follow(node);
    return node;
  }

  notBack(): OutOfReach {
    const { record, inventory } = this.turn;
    const waited = formatDuration(inventory.rollout.rebootTimeoutMs);
    const after = record.phase === 'writing' ? 'its write' : 'its restart';
    return new OutOfReach(
      'host-not-back',
      `The host is not back ${waited} after ${after}: ${this.missing ?? 'it went away again'}`,
      'Check the host console. Once the host is back, the next run verifies and uncordons it.',
    );
  }

  async #until(
    wanted: (facts: HostFacts) => boolean,
    signal: AbortSignal,
    images?: readonly string[],
  ): Promise<Sighting> {
    let refusedLogins = 0;
    for (;;) {
      const seen = await this.#look(signal, images).catch((error: unknown) => {
        signal.throwIfAborted();
        if (!(error instanceof WproxyError)) throw error;
        return this.#mayPass(error) ? error : outOfReach(error);
      });
      const failed = seen instanceof WproxyError;
      if (!failed && wanted(seen.facts)) {
        this.missing = null;
        return seen;
      }
      this.missing = failed ? seen.message : 'it never went down';
      await this.readNode();
      const refused = failed && !isTransient(seen);
      const isSecond = hasCode(seen, 'ssh-auth-failed') && ++refusedLogins === 2;
      const pause = isSecond ? POLL_AFTER_SECOND_REFUSAL_MS : POLL_AFTER_REFUSAL_MS;
      await this.turn.clock.sleep(refused ? pause : POLL_MS, signal);
    }
  }

  /** A booting host may refuse logins for a while. Waiting does not fix an unreadable ledger. */
  #mayPass(error: WproxyError): boolean {
    if (this.turn.record.phase !== 'restarting') return isTransient(error);
    return !hasCode(error, 'ledger-damaged', 'ledger-too-new');
  }

  async #look(signal: AbortSignal, images?: readonly string[]): Promise<Sighting> {
    const { clock, host, record, inventory } = this.turn;
    const askedAt = clock.now();
    const request = { ...observeRequest(inventory), services: record.services, images };
    const facts = await host.windows.observe(request, signal);
    if (facts.machine !== record.machine) {
      throw new WproxyError(
        'wrong-machine',
        `Another machine, ${facts.computerName}, answers at the address of ${host.name}`,
        `Correct the address. ${abandonHint(host.name)}`,
      );
    }
    return { facts, since: clock.now() - askedAt <= USUAL_LOOK_MS ? askedAt : clock.now() };
  }

  /** A cloud may give a node another address at a restart. */
  #follow(node: ClusterNode): void {
    const { address } = this.turn.record;
    const addresses = internalAddresses(node);
    if (address === undefined || addresses.includes(address)) return;
    const moved = addresses.find((each) => isIP(each) === isIP(address)) ?? addresses[0];
    if (moved !== undefined) this.turn.host.windows.follow({ from: address, to: moved });
  }
}

function outOfReach(error: unknown): never {
  if (!(error instanceof WproxyError) || error.code === 'lock-lost') throw error;
  throw new OutOfReach(error.code, error.message, error.hint);
}

/** Looks again at the nodes that got the revision within the last hour, in this run or an earlier one. */
import { AFTERMATH_MS, isUnhealthy } from '../../fleet/node-health.js';
import type { Placed } from '../../fleet/observe.js';
import type { ClusterNode, FailedPull } from '../../kubernetes/types.js';
import { observeRequest } from '../../plan/observe-request.js';
import { isNamed } from '../../plan/revision.js';
import { failureOf } from '../../state/halts.js';
import { markOn } from '../../state/marks.js';
import type { State } from '../../state/notes.js';
import { resumesIn } from '../../state/resumes.js';
import { turnOn } from '../../state/turn-record.js';
import { hasCode, WproxyError } from '../../support/errors.js';
import { getOrCreate } from '../../support/maps.js';
import { throwIfStopped } from '../../support/verdicts.js';
import type { WindowsHost } from '../../windows/types.js';
import type { LockedRun, RolloutRun } from '../context.js';

/** A trouble must last this long. The host of a node that is restarting gets `rollout.rebootTimeout`. */
const GRACE_MS = 60_000;
const POLL_MS = 2000;

export interface Harmed extends Placed<WindowsHost> {
  readonly node: ClusterNode;
  readonly error: WproxyError;
}

export class ChangedNodes {
  readonly #places: ReadonlyMap<string | undefined, Placed<WindowsHost>>;
  /** When each trouble was first seen: by the Node's UID, and by its UID and boot. */
  #firstSeen = new Map<string, number>();
  readonly #runningOn = new Map<string, Promise<string[]>>();
  readonly #dealtWith = new Set<string>();

  constructor(
    private readonly run: RolloutRun,
    places: readonly Placed<WindowsHost>[],
  ) {
    this.#places = new Map(places.map((place) => [place.node?.uid, place]));
  }

  /** Waits until no changed node is in trouble, or the trouble of one has lasted. Returns those. */
  async harmed(run: LockedRun): Promise<Harmed[]> {
    for (;;) {
      const { troubled, harmed } = await this.look(run);
      if (harmed.length > 0 || troubled.length === 0) return harmed;
      const [{ host, error }] = troubled as [Harmed];
      run.report({
        type: 'activity',
        text: `Waiting for ${host.name} to recover: ${error.message}`,
      });
      await run.clock
        .sleep(POLL_MS, AbortSignal.any([run.stop, run.held.lost]))
        .finally(() => throwIfStopped(run));
    }
  }

  /** Later looks pass over this node. */
  dealWith({ node }: Harmed): void {
    this.#dealtWith.add(node.uid);
  }

  /** One look. `harmed` is the part of `troubled` whose trouble has lasted. */
  async look(run: LockedRun): Promise<{ troubled: Harmed[]; harmed: Harmed[] }> {
    const { rebootTimeoutMs } = run.inventory.rollout;
    const found = await this.troubled(await run.nodes(), run.state());
    const now = run.clock.now();
    const earlier = this.#firstSeen;
    const firstSeen = (this.#firstSeen = new Map<string, number>());
    const ageOf = (key: string): number =>
      now - getOrCreate(firstSeen, key, () => earlier.get(key) ?? now);
    const ages = found.map((each) => ({
      each,
      total: ageOf(each.node.uid),
      inBoot: ageOf(`${each.node.uid} ${each.node.bootId}`),
    }));

    const isHalted = run.wanted && failureOf(run.state(), run.wanted.revision);
    const [troubled, harmed]: [Harmed[], Harmed[]] = [[], []];
    for (const { each, total, inBoot } of ages) {
      const hasLasted = inBoot >= Math.min(GRACE_MS, rebootTimeoutMs);
      if (hasLasted && (each.node.ready || (await this.#isUp(each)))) harmed.push(each);
      // Once the revision is halted, all that is left to do is to put back the hosts that answer.
      else if (hasLasted && isHalted) this.dealWith(each);
      else if (total >= rebootTimeoutMs) harmed.push(each);
      else troubled.push(each);
    }
    return { troubled: [...harmed, ...troubled], harmed };
  }

  /** The changed nodes that are unhealthy now, or whose pods cannot pull an image that runs elsewhere. */
  async troubled(nodes: readonly ClusterNode[], state: State): Promise<Harmed[]> {
    const { command, wanted, cluster, clock } = this.run;
    if (command !== 'sync' || !wanted || !cluster) return [];
    const resumes = resumesIn(state);
    const changed = nodes.flatMap((node) => {
      const [place, mark] = [this.#places.get(node.uid), markOn(node)];
      if (
        !place ||
        !mark ||
        !isNamed(wanted.revision, mark.revision) ||
        this.#dealtWith.has(node.uid)
      )
        return [];
      const isRecent = clock.date().getTime() - mark.changedAt < AFTERMATH_MS;
      // Whoever has cordoned the node, or resumed since its turn, knows what they are doing.
      const isOthers =
        node.unschedulable || node.leaving || Date.parse(resumes.latest(place)) > mark.changedAt;
      const isInTurn = (turnOn(node)?.phase ?? 'returning') !== 'returning';
      return isRecent && !isOthers && !isInTurn
        ? { ...place, node, changedAt: mark.changedAt }
        : [];
    });
    if (changed.length === 0) return [];

    const pulls = await cluster.failedPulls().catch((error: unknown) => {
      if (hasCode(error, 'api-forbidden')) return [];
      throw error;
    });
    const troubled: Harmed[] = [];
    for (const { changedAt, ...place } of changed) {
      // A DaemonSet's pod stays through the turn, so an older one was failing before it.
      const own = pulls.filter(
        ({ node, daemonSince = Infinity }) => node === place.node.name && daemonSince >= changedAt,
      );
      const error = isUnhealthy(place.node) ? unhealthy(place.node) : await this.#pullError(own);
      if (error) troubled.push({ ...place, error });
    }
    return troubled;
  }

  async #pullError(pulls: readonly FailedPull[]): Promise<WproxyError | null> {
    for (const { pod, node, image } of pulls) {
      const nodes = await getOrCreate(
        this.#runningOn,
        image,
        async () => (await this.run.cluster?.nodesRunning(image)) ?? [],
      );
      const other = nodes.find((name) => name !== node);
      if (other === undefined) continue;
      return new WproxyError(
        'pull-failed',
        `After the node's turn, Pod ${pod} cannot pull ${image}, which runs on ${other}`,
        "Read the pod's events. Check that the proxy, NO_PROXY and the CAs suit this registry.",
      );
    }
    return null;
  }

  /** Whether the host answers in the boot that its Node reports, so that no restart explains the trouble. */
  async #isUp({ host, node }: Harmed): Promise<boolean> {
    const facts = await host.windows
      .observe(observeRequest(this.run.inventory), this.run.stop)
      .catch(() => null);
    host.windows.close();
    return facts !== null && (node.bootId === '' || (facts.bootId ?? node.bootId) === node.bootId);
  }
}

function unhealthy({ ready }: ClusterNode): WproxyError {
  return new WproxyError(
    ready ? 'network-unavailable' : 'node-not-ready',
    `The Node ${ready ? 'got the condition NetworkUnavailable' : 'turned NotReady'} after its turn`,
    'Read the logs of the kubelet and the network plugin. NO_PROXY must cover what they call.',
  );
}

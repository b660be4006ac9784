/** Looks again at the nodes that got the revision within the last hour, in this run or an earlier one. */
import { AFTERMATH_MS, isUnhealthy } from '../../fleet/node-health.js';
import type { Placed } from '../../fleet/observe.js';
import type { ClusterNode, FailedPull } from '../../kubernetes/types.js';
import { observeRequest } from '../../plan/observe-request.js';
import { isNamed, type Revision } from '../../plan/revision.js';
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
/** How far the clock that stamps a pod may lag behind wproxy's. */
const SKEW_MS = 60_000;

export interface Harmed extends Placed<WindowsHost> {
  readonly node: ClusterNode;
  readonly error: WproxyError;
}

export class ChangedNodes {
  readonly #places: ReadonlyMap<string | undefined, Placed<WindowsHost>>;
  /** When each trouble was first seen, and in which boot, by the Node's UID. */
  #firstSeen = new Map<string, { at: number; bootId: string }>();
  /** Images that were seen to fail without the revision, and so say nothing about it. */
  readonly #broken = new Set<string>();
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
    this.#firstSeen = new Map();

    const isHalted = run.wanted && failureOf(run.state(), run.wanted.revision);
    const [troubled, harmed]: [Harmed[], Harmed[]] = [[], []];
    for (const each of found) {
      const { uid, bootId } = each.node;
      const first = earlier.get(uid) ?? { at: now, bootId };
      this.#firstSeen.set(uid, first);
      const age = now - first.at;
      const hasLasted = bootId === first.bootId && age >= Math.min(GRACE_MS, rebootTimeoutMs);
      if (hasLasted && (each.node.ready || (await this.#isUp(each)))) harmed.push(each);
      // Once the revision is halted, all that is left to do is to put back the hosts that answer.
      else if (hasLasted && isHalted) this.dealWith(each);
      else if (age >= rebootTimeoutMs) harmed.push(each);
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
      ) {
        return [];
      }
      const isRecent = clock.date().getTime() - mark.changedAt < AFTERMATH_MS;
      // Whoever has cordoned the node, or resumed since its turn, knows what they are doing.
      const isOthers =
        node.unschedulable || node.leaving || Date.parse(resumes.latest(place)) > mark.changedAt;
      return isRecent && !isOthers && !isInTurn(node) ? { ...place, node } : [];
    });
    if (changed.length === 0) return [];

    const pulls = await cluster.failedPulls().catch((error: unknown) => {
      if (hasCode(error, 'api-forbidden')) return [];
      throw error;
    });
    const windowsNodes = new Map(nodes.map((node) => [node.name, node]));
    for (const pull of pulls) {
      const node = windowsNodes.get(pull.node);
      if (node && predates(pull, node, wanted.revision)) this.#broken.add(pull.image);
    }
    const troubled: Harmed[] = [];
    for (const place of changed) {
      const { node } = place;
      const own = pulls.filter((pull) => pull.node === node.name && !this.#broken.has(pull.image));
      const error = isUnhealthy(node) ? unhealthy(node) : await this.#pullError(own, windowsNodes);
      if (error) troubled.push({ ...place, error });
    }
    return troubled;
  }

  /** An image that runs only on Linux may have no build for Windows. */
  async #pullError(
    pulls: readonly FailedPull[],
    windowsNodes: ReadonlyMap<string, ClusterNode>,
  ): Promise<WproxyError | null> {
    for (const { pod, node, image } of pulls) {
      const nodes = await getOrCreate(
        this.#runningOn,
        image,
        async () => (await this.run.cluster?.nodesRunning(image)) ?? [],
      );
      const other = nodes.find((name) => name !== node && windowsNodes.has(name));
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

function isInTurn(node: ClusterNode): boolean {
  const turn = turnOn(node);
  return turn !== null && turn.phase !== 'returning';
}

/** Whether the pod has tried to pull under settings other than the revision's. */
function predates({ since }: FailedPull, node: ClusterNode, revision: Revision): boolean {
  if (isInTurn(node)) return false;
  const mark = markOn(node);
  return !mark || !isNamed(revision, mark.revision) || since < mark.changedAt - SKEW_MS;
}

function unhealthy({ ready }: ClusterNode): WproxyError {
  return new WproxyError(
    ready ? 'network-unavailable' : 'node-not-ready',
    `The Node ${ready ? 'got the condition NetworkUnavailable' : 'turned NotReady'} after its turn`,
    'Read the logs of the kubelet and the network plugin. NO_PROXY must cover what they call.',
  );
}

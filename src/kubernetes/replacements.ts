import type { Pod } from './pods.js';

/**
 * Finds the pods that come back to a cordoned node however often they are evicted. kubectl lists a
 * node once and so leaves every late pod. We still evict one that only raced with the cordon.
 */
export class Replacements {
  /** By pod UID. Each pod is judged when it is first seen. */
  readonly #stays = new Map<string, boolean>();
  /** A controller that places a pod after the cordon twice is naming the node itself. */
  readonly #lateOwners = new Set<string | null>();

  /** Takes each listing of the node in turn. */
  leaveOut(pods: readonly Pod[]): Pod[] {
    const late = this.#stays.size > 0;
    const arrived = pods.filter(({ uid }) => !this.#stays.has(uid));
    for (const { uid, owner, ignoresCordon } of arrived) {
      this.#stays.set(uid, late && (ignoresCordon || this.#lateOwners.has(owner)));
    }
    for (const { owner } of arrived) if (late && owner !== null) this.#lateOwners.add(owner);
    return pods.filter(({ uid }) => !this.#stays.get(uid));
  }
}

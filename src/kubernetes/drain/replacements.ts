import type { Pod } from '../pods.js';

/**
 * Finds pods that return to a cordoned node after every eviction, so that the drain skips them.
 * Unlike kubectl, which lists once, we still evict a pod that only raced with the cordon.
 */
export class Replacements {
  /** By pod UID. Each pod is judged when it is first seen. */
  readonly #stays = new Map<string, boolean>();
  /** Controllers that placed a pod after the cordon. One that does it twice ignores the cordon. */
  readonly #lateOwners = new Set<string | undefined>();

  /** Call this with every listing of the node's pods, in order. */
  leaveOut(pods: readonly Pod[]): Pod[] {
    const late = this.#stays.size > 0;
    const arrived = pods.filter(({ uid }) => !this.#stays.has(uid));
    for (const { uid, owner, ignoresCordon } of arrived) {
      this.#stays.set(uid, late && (ignoresCordon || this.#lateOwners.has(owner?.uid)));
    }
    for (const { owner } of arrived) if (late && owner !== null) this.#lateOwners.add(owner.uid);
    return pods.filter(({ uid }) => !this.#stays.get(uid));
  }
}

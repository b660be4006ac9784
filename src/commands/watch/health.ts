import type { Inventory } from '../../inventory/types.js';

const MARGIN_MS = 3_600_000;

/**
 * How long a sound loop can go without progress: each wait that it may be in, and a margin. A failed
 * probe has the pod stopped, perhaps in the middle of a turn, so this errs on the long side.
 */
export function longestSilenceMs(
  intervalMs: number,
  inventory?: Pick<Inventory, 'rollout'>,
): number {
  const { drainTimeoutMs = 0, rebootTimeoutMs = 0, settleMs = 0 } = inventory?.rollout ?? {};
  return intervalMs + drainTimeoutMs + rebootTimeoutMs + settleMs + MARGIN_MS;
}

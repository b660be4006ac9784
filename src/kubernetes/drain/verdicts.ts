import { formatDuration } from '../../support/duration.js';
import type { Pod } from '../pods.js';
import type { DrainBlocker, DrainPolicy } from '../types.js';

export type Verdict = 'evict' | 'stay' | DrainBlocker;

export const PASS_OVER_STUCK_PODS =
  'To skip pods that never finish terminating, set rollout.skipWaitForDeleteTimeout, for example to 5m.';

const STUCK_AFTER_MINUTES = 10;

const REFUSALS = {
  'orphaned-daemonset': {
    reason: 'belongs to a DaemonSet that no longer exists',
    hint: 'Delete the pod, or set rollout.evictUnmanagedPods: true.',
  },
  'empty-dir': {
    reason: 'would lose the data in its emptyDir volume',
    hint: 'Move the pod yourself, or set rollout.deleteEmptyDirData: true if the data may be deleted.',
  },
  unmanaged: {
    reason: 'has no controller to recreate it',
    hint: 'Move the pod yourself, or set rollout.evictUnmanagedPods: true if the pod may be deleted.',
  },
};

/** The filters of `kubectl drain --ignore-daemonsets`, in its order: the first that applies decides. */
export function judgePod(
  pod: Pod,
  policy: DrainPolicy,
  { daemonSetExists, now }: { daemonSetExists: boolean; now: Date },
): Verdict {
  if (overdueMs(pod, now) > (policy.skipWaitForDeleteTimeoutMs ?? Infinity)) return 'stay';
  if (pod.daemonSet !== null && !pod.finished) {
    if (daemonSetExists) return 'stay';
    if (!policy.evictUnmanagedPods) return refuse(pod, 'orphaned-daemonset');
  }
  if (pod.mirror) return 'stay';
  if (pod.finished) return 'evict';
  if (pod.usesEmptyDir && !policy.deleteEmptyDirData) return refuse(pod, 'empty-dir');
  if (pod.owner === null && !policy.evictUnmanagedPods) return refuse(pod, 'unmanaged');
  return 'evict';
}

/** A blocker for a pod that has been terminating for so long that it will probably never end. */
export function stuckBlocker(pod: Pod, policy: DrainPolicy, now: Date): DrainBlocker | null {
  const minutes = Math.floor(overdueMs(pod, now) / 60_000);
  if (minutes < STUCK_AFTER_MINUTES) return null;
  return {
    pod: pod.id,
    cause: 'terminating',
    message: `Pod ${pod.id} is stuck terminating: it should have ended ${formatDuration(minutes * 60_000)} ago`,
    hint: `Check the pod's finalizers and its kubelet. ${PASS_OVER_STUCK_PODS}`,
    temporary: policy.skipWaitForDeleteTimeoutMs !== undefined,
  };
}

function overdueMs({ deletionDue }: Pod, now: Date): number {
  return now.getTime() - deletionDue;
}

function refuse(pod: Pod, cause: keyof typeof REFUSALS): DrainBlocker {
  const { reason, hint } = REFUSALS[cause];
  return { pod: pod.id, cause, message: `Pod ${pod.id} ${reason}`, hint, temporary: false };
}

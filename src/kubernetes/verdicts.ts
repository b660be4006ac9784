import type { Pod } from './pods.js';
import type { DrainBlocker, DrainPolicy } from './types.js';

export type Verdict = 'evict' | 'stay' | DrainBlocker;

const REFUSALS = {
  'orphaned-daemonset': {
    reason: 'belongs to a DaemonSet that no longer exists',
    hint: 'Delete the pod, or set rollout.evictUnmanagedPods: true.',
  },
  'empty-dir': {
    reason: 'would lose the data in its emptyDir volume',
    hint: 'Move the pod yourself, or set rollout.deleteEmptyDirData: true if the data can go.',
  },
  unmanaged: {
    reason: 'has no controller to recreate it',
    hint: 'Move the pod yourself, or set rollout.evictUnmanagedPods: true to lose it.',
  },
};

/** The filters of `kubectl drain --ignore-daemonsets`, in its order: the first that applies decides. */
export function judgePod(pod: Pod, policy: DrainPolicy, daemonSetExists: boolean): Verdict {
  if (pod.daemonSet !== null && !pod.finished) {
    if (daemonSetExists) return 'stay';
    if (!policy.evictUnmanagedPods) return refuse(pod, 'orphaned-daemonset');
  }
  if (pod.mirror) return 'stay';
  if (pod.finished) return 'evict';
  if (pod.usesEmptyDir && !policy.deleteEmptyDirData) return refuse(pod, 'empty-dir');
  if (!pod.managed && !policy.evictUnmanagedPods) return refuse(pod, 'unmanaged');
  return 'evict';
}

function refuse(pod: Pod, cause: keyof typeof REFUSALS): DrainBlocker {
  const { reason, hint } = REFUSALS[cause];
  return { pod: pod.id, cause, message: `Pod ${pod.id} ${reason}`, hint, temporary: false };
}

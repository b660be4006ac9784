/** What the webhook is to hear of an event or a result, given what it has heard before. */
import type { ProgressEvent } from '../results/events.js';
import type { Standing } from '../state/problems.js';
import { causesAfter, isNews, summarise, type SyncResult } from './causes.js';
import {
  failureNotice,
  type Notification,
  notificationFor,
  recoveryNotice,
} from './notification.js';

export function afterEvent(standing: Standing, event: ProgressEvent, cluster: string): Standing {
  const notification = notificationFor(event, cluster);
  if (event.type !== 'run-started' && event.type !== 'run-ended') {
    return queue(standing, notification);
  }
  const { command, revision } = event.run;
  const isRetry = command === 'sync' && revision === standing.retrying;
  if (event.type === 'run-started') return queue(standing, isRetry ? null : notification);

  const { result, hosts } = event.result;
  const hasActed = hosts.some(({ status, restarted }) => status === 'changed' || restarted);
  const retrying = isRetry || (command === 'sync' && result === 'failed') ? revision : undefined;
  return queue({ ...standing, retrying }, isRetry && !hasActed ? null : notification);
}

/** Without a webhook a problem stays untold, for a run that has one. */
export function afterResult(
  standing: Standing,
  result: SyncResult,
  { cluster, canTell, now }: { cluster: string; canTell: boolean; now: Date },
): Standing {
  const { problem: earlier, undelivered } = standing;
  const causes = [...causesAfter(earlier?.causes ?? [], result)];
  if (causes.length === 0) {
    const isOver = earlier?.isTold === true;
    return queue({ undelivered }, isOver ? recoveryNotice(summarise(earlier), cluster) : null);
  }
  const isNew = isNews(earlier?.isTold ? earlier.causes : [], causes);
  const isTold = canTell || (!isNew && earlier?.isTold === true);
  const problem = { since: earlier?.since ?? now.toISOString(), causes, isTold };
  const notification = isNew && canTell ? failureNotice(summarise(problem), cluster) : null;
  return queue({ ...standing, problem }, notification);
}

function queue(standing: Standing, notification: Notification | null): Standing {
  if (!notification) return standing;
  return { ...standing, undelivered: [...standing.undelivered, { ...notification }] };
}

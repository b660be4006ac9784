import type { Reach } from '../results/types.js';
import { type Line, marked, span } from './document.js';

/** What the preflight showed. A URL that failed it is in the host's error. */
export function reachLines(reach: Reach | undefined): Line[] {
  if (!reach) return [];
  const { proved, notTested, failed } = reach;
  const untested = (reason: string): Line => marked(span('·', 'dim'), `Not tested: ${reason}.`);
  if (proved.length + notTested.length + failed.length === 0) {
    return [untested('no registry was found in the images, and proxy.checkUrls is empty')];
  }
  return [
    ...(proved.length > 0
      ? [marked(span('✓', 'good'), `Proved with the new settings: ${proved.join(', ')}`)]
      : []),
    ...[...new Set(notTested.map(({ reason }) => reason))].map(untested),
  ];
}

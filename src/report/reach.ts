import type { Reach } from '../results/types.js';
import { someOf } from '../support/count.js';
import { type Line, marked, span } from './document.js';

/** What the preflight showed. A URL that failed it is in the host's error. */
export function reachLines(reach: Reach | undefined): Line[] {
  if (!reach) return [];
  const { proved } = reach;
  return [
    ...(proved.length > 0
      ? [marked(span('✓', 'good'), `Proved with the new settings: ${proved.join(', ')}`)]
      : []),
    ...untestedIn(reach).map((reason) => marked(span('·', 'dim'), `Not tested: ${reason}.`)),
  ];
}

/** Each reason once, with the URLs that it concerns. */
export function untestedIn({ proved, notTested, failed }: Reach): string[] {
  if (proved.length + notTested.length + failed.length === 0) {
    return ['no registry was found in the images, and proxy.checkUrls is empty'];
  }
  return [...new Set(notTested.map(({ reason }) => reason))].map((reason) => {
    const unnamed = notTested.filter(
      (each) => each.reason === reason && !reason.includes(each.url),
    );
    return unnamed.length > 0 ? `${someOf(unnamed.map(({ url }) => url))}: ${reason}` : reason;
  });
}

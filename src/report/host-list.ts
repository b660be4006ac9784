import type { HostSummary } from '../results/types.js';
import { groupBy, type Line, list, span, type Tone } from './document.js';

/** A list of up to this many hosts is shown in full. */
export const SHORT_LIST = 10;
const SHORTEST_RANGE = 4;
/** Also a whole name, or an address with its port. */
export const WORD = /\w+(?:[.:-]+\w+)*/g;

export function hostLabel({ name, node }: Pick<HostSummary, 'name' | 'node'>): string {
  return node === null || node === name ? name : `${name} (Node ${node})`;
}

/** In a long list, hosts numbered without a gap become one item: `win-1 to win-40`. */
export function hostItems(hosts: readonly Pick<HostSummary, 'name' | 'node'>[]): string[] {
  return abridged(hosts.map(hostLabel));
}

export function abridged(labels: readonly string[]): string[] {
  if (labels.length <= SHORT_LIST) return [...labels];
  return runsOf(labels).flatMap((run) =>
    run.length < SHORTEST_RANGE ? run : `${run[0] ?? ''} to ${run.at(-1) ?? ''}`,
  );
}

export function hostList(labels: readonly string[], tone?: Tone): Line {
  return { spans: [list(abridged(labels).join(', '), tone)], flows: true };
}

/** Names the hosts that a message about one host also holds for. */
export function sameFor(labels: readonly string[]): Line[] {
  const others = hostList(labels);
  return labels.length === 0
    ? []
    : [{ ...others, spans: [span('The same for '), ...others.spans] }];
}

/** Groups items whose texts differ only in each one's own words, such as a host's name or address. */
export function alike<T>(
  items: readonly T[],
  textOf: (item: T) => string,
  wordsOf: (item: T) => readonly (string | null | undefined)[],
): [T, ...T[]][] {
  return groupBy(items, (item) => {
    const own = wordsOf(item);
    return textOf(item).replace(WORD, (word) => (own.includes(word) ? '' : word));
  });
}

function runsOf(labels: readonly string[]): string[][] {
  const runs: { labels: string[]; step: string | null }[] = [];
  for (const label of labels) {
    const run = runs.at(-1);
    const step = stepBetween(run?.labels.at(-1) ?? '', label);
    if (run && step !== null && step === (run.step ?? step)) {
      run.labels.push(label);
      run.step = step;
    } else {
      runs.push({ labels: [label], step: null });
    }
  }
  return runs.map((run) => run.labels);
}

/** Which of a label's numbers go up by one, or null if anything else differs. */
function stepBetween(before: string, after: string): string | null {
  if (before.replace(/\d+/g, '0') !== after.replace(/\d+/g, '0')) return null;
  const earlier = before.match(/\d+/g) ?? [];
  const steps = (after.match(/\d+/g) ?? []).map(
    (digits, at) => Number(digits) - Number(earlier[at]),
  );
  return steps.includes(1) && steps.every((step) => step === 0 || step === 1) ? steps.join() : null;
}

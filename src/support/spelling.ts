/** The most `unlikeness` at which a word is still worth suggesting. */
const NEAR = 0.44;

/** Makes `HTTP_PROXY`, `http-proxy` and `HttpProxy` one word. */
export function fold(word: string): string {
  return word.toLowerCase().replace(/[\s_-]/g, '');
}

/** The candidate that equals `word`, ignoring case, spaces, `_` and `-`. */
export function findSpelling<T extends string>(
  word: string,
  candidates: readonly T[],
): T | undefined {
  const folded = fold(word);
  return candidates.find((candidate) => fold(candidate) === folded);
}

/** "Did you mean …? " with the nearest candidates, or nothing if none is near. */
export function suggestion(word: string, candidates: readonly string[]): string {
  const typed = fold(word).slice(0, 64);
  const distances = candidates.map((candidate) => unlikeness(typed, fold(candidate)));
  const least = Math.min(NEAR, ...distances);
  const nearest = candidates.filter((_, index) => distances[index] === least);
  return nearest.length === 0 ? '' : `Did you mean ${nearest.slice(0, 3).join(' or ')}? `;
}

/** From 0 to 1. A word inside the other, as `key` is in `privatekey`, is close. So is `prot` to `port`. */
function unlikeness(a: string, b: string): number {
  const share = editDistance(a, b) / Math.max(a.length, b.length, 1);
  const sorted = (word: string): string => word.split('').sort().join('');
  const isShuffled = a.length === b.length && sorted(a) === sorted(b);
  return a.includes(b) || b.includes(a) || isShuffled ? share / 2 : share;
}

function editDistance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++) {
      const replaced = (row[j] ?? 0) + (a[i] === b[j] ? 0 : 1);
      next.push(Math.min(replaced, (row[j + 1] ?? 0) + 1, (next[j] ?? 0) + 1));
    }
    row = next;
  }
  return row[b.length] ?? 0;
}

/** Whether a user's text may be repeated in a message: a plain word cannot be a login or a URL. */
export function isPlainWord(text: string): boolean {
  return /^[\p{L}\p{N}_.()-]{1,64}$/u.test(text);
}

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

/** The candidates that `word` most looks like, nearest first. */
export function nearest(word: string, candidates: readonly string[], count: number): string[] {
  const typed = fold(word).slice(0, 64);
  return candidates
    .map((candidate) => ({ candidate, distance: unlikeness(typed, fold(candidate)) }))
    .sort((a, b) => a.distance - b.distance)
    .slice(0, count)
    .map(({ candidate }) => candidate);
}

/** From 0 to 1. A word inside the other, as `key` is in `privatekey`, counts as close. */
function unlikeness(a: string, b: string): number {
  const share = editDistance(a, b) / Math.max(a.length, b.length, 1);
  return a.includes(b) || b.includes(a) ? share / 2 : share;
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

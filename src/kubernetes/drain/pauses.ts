/** Short at first, for what ends quickly. Over time they cost fewer requests than kubectl's. */
export const EVICTION_PAUSES = { firstMs: 1000, longestMs: 5000 };
export const DELETION_PAUSES = { firstMs: 125, longestMs: 2000 };

/** Each call gives the next pause, which is twice the last. */
export function pauses({ firstMs, longestMs }: typeof EVICTION_PAUSES): () => number {
  let count = 0;
  return () => Math.min(firstMs * 2 ** count++, longestMs);
}

import type { Source } from './source.js';

/** No proxy: the three variables are removed. */
export const none: Source = { keys: [], read: () => ({}) };

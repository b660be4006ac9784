import type { Status } from '../results/types.js';

/** Drift is not 1, which is also what Node exits with when it crashes. */
export const EXIT_CODES: Readonly<Record<Status, number>> = {
  'in-sync': 0,
  changed: 0,
  failed: 1,
  drift: 2,
  deferred: 3,
};

import { WproxyError } from '../../../src/support/errors.js';

/** The expected failure that `work` ends with. Success, or any other error, fails the test. */
export async function failureOf(work: Promise<unknown> | (() => unknown)): Promise<WproxyError> {
  try {
    await (typeof work === 'function' ? work() : work);
  } catch (error) {
    if (error instanceof WproxyError) return error;
    throw error;
  }
  throw new Error('Expected a failure');
}

import type { ErrorCode } from './error-codes.js';

/** Something that went wrong, in the form that every report shows it. Holds no secret. */
export interface Problem {
  /** Stable and kebab-case, for scripts. */
  readonly code: ErrorCode;
  readonly message: string;
  /** What the admin can do about it. */
  readonly hint: string;
}

/** An expected failure. Anything else that is thrown is a bug in wproxy. */
export class WproxyError extends Error implements Problem {
  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly hint: string,
  ) {
    super(message);
    this.name = 'WproxyError';
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Whether `error` has one of these codes: wproxy's own, or a system code such as ENOENT. */
export function hasCode(
  error: unknown,
  ...codes: readonly (ErrorCode | Uppercase<string>)[]
): boolean {
  return error instanceof Error && 'code' in error && codes.some((code) => code === error.code);
}

export function asWproxyError(error: unknown): WproxyError {
  if (error instanceof WproxyError) return error;
  const hint = 'This is a bug in wproxy. Please report it, with the output of --verbose.';
  return new WproxyError('internal', messageOf(error), hint);
}

export function toProblem(error: unknown): Problem {
  const { code, message, hint } = asWproxyError(error);
  return { code, message, hint };
}

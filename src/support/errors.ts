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

/** What to do about an error of this machine that no path or permission explains. */
export function remedyFor(error: unknown): string | undefined {
  if (hasCode(error, 'ENOSPC', 'EDQUOT', 'EFBIG')) return 'The disk or a quota is full. Make room.';
  if (hasCode(error, 'EROFS')) return 'The file system is read-only. Use a folder on another.';
  return messageOf(error).includes('uv_os_homedir') ? "Set HOME to this user's folder." : undefined;
}

export function asWproxyError(error: unknown): WproxyError {
  if (error instanceof WproxyError) return error;
  const remedy = remedyFor(error);
  if (remedy ?? (error instanceof Error && 'syscall' in error && 'path' in error)) {
    return new WproxyError(
      'file-unreadable',
      messageOf(error),
      remedy ?? 'Check that path and its permissions.',
    );
  }
  if (messageOf(error).includes('digital envelope routines::unsupported')) {
    return new WproxyError(
      'crypto-unavailable',
      `This Node.js lacks an algorithm that wproxy needs, as it lacks scrypt in FIPS mode (${messageOf(error)})`,
      'Run wproxy with a Node.js that is not in FIPS mode.',
    );
  }
  const hint = 'This is a bug in wproxy. Please report it, with the output of --verbose.';
  return new WproxyError('internal', messageOf(error), hint);
}

export function toProblem(error: unknown): Problem {
  const { code, message, hint } = asWproxyError(error);
  return { code, message, hint };
}

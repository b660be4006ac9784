import { WproxyError } from '../support/errors.js';
import { oneLine } from '../support/shorten.js';

const INVALID = 'inventory-invalid';
export const MAX_LISTED = 50;

/** The error for a mistake that makes it impossible to read further. */
export function refusal(where: string, cause: string, remedy: string): WproxyError {
  return new WproxyError(INVALID, oneLine(`${where}: ${cause}`), remedy);
}

/** Gathers what is wrong with a file, so that one run reports all of it. */
export class Mistakes {
  private readonly listed: { message: string; remedy: string }[] = [];
  private count = 0;

  add(where: string, cause: string, remedy: string): void {
    if (++this.count <= MAX_LISTED) {
      this.listed.push({ message: oneLine(`${where}: ${cause}`), remedy: oneLine(remedy) });
    }
  }

  throwIfAny(): void {
    if (this.count > 0) throw this.toError();
  }

  toError(): WproxyError {
    const [first] = this.listed;
    if (first && this.count === 1) return new WproxyError(INVALID, first.message, first.remedy);
    const lines = this.listed
      .map(({ message, remedy }) => `  ${message}. ${remedy}`)
      .sort(new Intl.Collator('en', { numeric: true }).compare);
    if (this.count > MAX_LISTED) lines.push(`  … and ${this.count - MAX_LISTED} more.`);
    return new WproxyError(
      INVALID,
      [`Found ${this.count} mistakes:`, ...lines].join('\n'),
      'Correct them, then check the result with `wproxy config`.',
    );
  }
}

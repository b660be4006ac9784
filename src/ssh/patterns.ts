import { matchesGlob } from '../support/glob.js';

/** OpenSSH's pattern lists: one pattern must match, and none of those that start with `!`. */
export function matchesList(patterns: readonly string[], text: string): boolean {
  let matched = false;
  for (const pattern of patterns) {
    if (!pattern.startsWith('!')) matched ||= matchesGlob(pattern, text);
    else if (matchesGlob(pattern.slice(1), text)) return false;
  }
  return matched;
}

export function isLiteral(pattern: string): boolean {
  return !/^!|[*?]/.test(pattern);
}

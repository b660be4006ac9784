/** OpenSSH's pattern lists: one pattern must match, and none of those that start with `!`. */
export function matchesList(patterns: readonly string[], text: string): boolean {
  let matched = false;
  for (const pattern of patterns) {
    if (!pattern.startsWith('!')) matched ||= matches(pattern, text);
    else if (matches(pattern.slice(1), text)) return false;
  }
  return matched;
}

/** `*` and `?`. Not a regular expression, which a few stars would make exponential. */
export function matches(pattern: string, text: string): boolean {
  let inPattern = 0;
  let inText = 0;
  let star = -1;
  let afterStar = 0;
  while (inText < text.length) {
    if (pattern[inPattern] === '*') {
      star = inPattern++;
      afterStar = inText;
    } else if (pattern[inPattern] === '?' || pattern[inPattern] === text[inText]) {
      inPattern++;
      inText++;
    } else if (star === -1) {
      return false;
    } else {
      inPattern = star + 1;
      inText = ++afterStar;
    }
  }
  while (pattern[inPattern] === '*') inPattern++;
  return inPattern === pattern.length;
}

export function isLiteral(pattern: string): boolean {
  return !/^!|[*?]/.test(pattern);
}

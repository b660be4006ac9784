// Parsers of single values. Each returns undefined for text that it does not accept.
import type { Share } from './types.js';

const SECOND = 1000;
const UNITS: readonly (readonly [RegExp, number])[] = [
  [/^ms$/, 1],
  [/^(s|secs?|seconds?)$/, SECOND],
  [/^(m|mins?|minutes?)$/, 60 * SECOND],
  [/^(h|hrs?|hours?)$/, 3600 * SECOND],
  [/^(d|days?)$/, 86_400 * SECOND],
];
/** Low enough that even a sum of three fits a timer, which overflows at 24.8 days. */
const MAX_DURATION_MS = 7 * 86_400 * SECOND;

const DAYS = ['sunday', 'monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday'];

/** `30s`, `1h30m` or `10 minutes`, in milliseconds. */
export function parseDuration(text: string): number | undefined {
  let total = 0;
  let end = 0;
  const parts = text.toLowerCase().matchAll(/(\d+(?:\.\d+)?) *([a-z]+) */gy);
  for (const [part, amount, unit = ''] of parts) {
    total += Number(amount) * (UNITS.find(([name]) => name.test(unit))?.[1] ?? NaN);
    end += part.length;
  }
  return end > 0 && end === text.length && total <= MAX_DURATION_MS ? Math.round(total) : undefined;
}

export function parseBoolean(text: string): boolean | undefined {
  if (/^(true|yes|on)$/i.test(text)) return true;
  return /^(false|no|off)$/i.test(text) ? false : undefined;
}

export function parseShare(text: string): Share | undefined {
  if (/^\d{1,9}$/.test(text)) return { count: Number(text) };
  const percent = /^\d{1,3}(\.\d+)? ?%$/.test(text) ? parseFloat(text) : NaN;
  return percent <= 100 ? { percent } : undefined;
}

export function parsePositiveShare(text: string): Share | undefined {
  return parseFloat(text) > 0 ? parseShare(text) : undefined;
}

export function parsePositiveCount(text: string): number | undefined {
  const share = parsePositiveShare(text);
  return share && 'count' in share ? share.count : undefined;
}

/** `22:00` in minutes after midnight. `24:00` is midnight. */
export function parseTimeOfDay(text: string): number | undefined {
  const match = /^([01]?\d|2[0-3]|24(?=:00)):([0-5]\d)(?::00)?$/.exec(text);
  return match ? (Number(match[1]) % 24) * 60 + Number(match[2]) : undefined;
}

/** `mon`, `Saturday, Sunday` or `fri-mon`, with 0 for Sunday. */
export function parseDays(text: string): number[] | undefined {
  const words = text.toLowerCase().trim().split(/\s+/).join(' ');
  const days: number[] = [];
  for (const range of words.replace(/ ?[-–] ?/g, '-').split(/[, ]+/)) {
    const [first = -1, last = first, ...more] = range.split('-').map(dayNumber);
    if (first < 0 || last < 0 || more.length > 0) return undefined;
    for (let step = 0; step <= (last - first + 7) % 7; step++) days.push((first + step) % 7);
  }
  return days;
}

function dayNumber(name: string): number {
  return name.length < 3 ? -1 : DAYS.findIndex((day) => day.startsWith(name));
}

export function parseTimeZone(text: string): string | undefined {
  if (/^(utc|gmt)$/i.test(text)) return 'UTC';
  // Abbreviations are refused: Intl reads BST as Bangladesh's time, not British Summer Time.
  if (!text.includes('/')) return undefined;
  try {
    const known = new Intl.DateTimeFormat('en', { timeZone: text }).resolvedOptions().timeZone;
    return known.toLowerCase() === text.toLowerCase() ? known : text;
  } catch {
    return undefined;
  }
}

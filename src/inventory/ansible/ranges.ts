import { HOST_LIMIT, TOO_MANY_HOSTS } from '../host-entries.js';
import { refusal } from '../mistakes.js';

const LETTERS = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ';
const RANGE = /\[(\d*|[a-z]):(\d+|[a-z])(?::(\d+))?\]/i;
const MAX_PATTERN_LENGTH = 300;

/** Expands `[01:20]`, `[a:f]` and `[1:9:2]` as Ansible does: both ends are included. */
export function expandRanges(pattern: string, where: string): string[] {
  if (pattern.length > MAX_PATTERN_LENGTH) {
    throw refusal(where, 'this host name is too long', 'Write one host per line.');
  }
  const range = RANGE.exec(pattern);
  // `[::1]` and `[fd00::1]` hold two colons in a row, so they are never taken for a range.
  if (!range) return [pattern];
  const [whole, first = '', last = '', step = '1'] = range;
  const head = pattern.slice(0, range.index);
  const items = itemsOf(first || '0', last, Number(step), where);
  const tails = expandRanges(pattern.slice(range.index + whole.length), where);
  refuseTooMany(items.length * tails.length, where);
  return items.flatMap((item) => tails.map((tail) => head + item + tail));
}

function itemsOf(first: string, last: string, step: number, where: string): string[] {
  const alphabetic = !/\d/.test(first + last);
  const position = (end: string): number => (alphabetic ? LETTERS.indexOf(end) : Number(end));
  const width = first.length > 1 && first.startsWith('0') ? first.length : 0;
  const count = Math.floor((position(last) - position(first)) / step) + 1;
  if (!(count >= 1) || step === 0 || (width > 0 && last.length !== width)) {
    const remedy = 'Write [1:20], [01:20] or [a:f], the lower end first.';
    throw refusal(where, 'this range is not valid', remedy);
  }
  refuseTooMany(count, where);
  return Array.from({ length: count }, (_, index) => {
    const item = position(first) + index * step;
    return alphabetic ? LETTERS.charAt(item) : String(item).padStart(width, '0');
  });
}

function refuseTooMany(count: number, where: string): void {
  const [cause, remedy] = TOO_MANY_HOSTS;
  if (count >= HOST_LIMIT) throw refusal(where, `this range ${cause}`, remedy);
}

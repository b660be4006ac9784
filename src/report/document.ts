import type { Status } from '../results/types.js';
import type { Problem } from '../support/errors.js';

/** What a report says, before it is laid out as text or Markdown. Nothing in it is escaped yet. */
export interface Document {
  readonly sections: readonly Section[];
  readonly summary: Span | null;
}

export interface Section {
  readonly title: readonly Span[];
  readonly lines: readonly Line[];
}

export interface Line {
  readonly spans: readonly Span[];
  /** A prefix, such as a bullet. Wrapped text is indented past it. */
  readonly mark?: Span;
  readonly details?: readonly Line[];
  /** A long list, which is wrapped even where the width is unknown. */
  readonly flows?: boolean;
  /** Left out of a report that is taller than the screen. */
  readonly minor?: boolean;
}

export interface Span {
  readonly text: string;
  readonly tone: Tone;
  /** Items between commas or semicolons. A report that is taller than the screen shows only the first. */
  readonly isList?: boolean;
}

export type Tone = 'plain' | 'dim' | 'strong' | 'good' | 'warn' | 'bad';

/** From calm to urgent, so that the worst is nearest the prompt. */
export const STATUSES: readonly Status[] = ['in-sync', 'changed', 'drift', 'deferred', 'failed'];

export const STATUS: Readonly<Record<Status, Span>> = {
  'in-sync': span('in sync', 'good'),
  changed: span('changed', 'good'),
  drift: span('drift', 'warn'),
  deferred: span('deferred', 'warn'),
  failed: span('failed', 'bad'),
};

export const REMEDY = span('→', 'dim');

export function span(text: string, tone: Tone = 'plain'): Span {
  return { text, tone };
}

export function list(text: string, tone: Tone = 'plain'): Span {
  return { text, tone, isList: true };
}

export function line(text: string, tone: Tone = 'plain'): Line {
  return { spans: [span(text, tone)] };
}

export function marked(mark: Span, text: string, details: readonly Line[] = []): Line {
  return { mark, spans: [span(text)], details };
}

/** No section at all when there is nothing to put in it. */
export function section(title: string, lines: readonly Line[]): Section[] {
  return lines.length === 0 ? [] : [{ title: [span(title, 'strong')], lines }];
}

/** Names and values in two columns. */
export function table(rows: readonly (readonly [string, string | null])[]): Line[] {
  const width = widest(rows.map(([name]) => name));
  return rows.map(([name, value]) => ({
    mark: span(name.padEnd(width + 1)),
    spans: [value === null ? span('(not set)', 'dim') : list(value)],
  }));
}

/** A line break in it is escaped like any control character: others' text may not start a line. */
export function message(mark: Span, text: string, below: readonly Line[] = []): Line {
  return marked(mark, text.trim(), below);
}

/** Only the list of an inventory's mistakes has several lines of wproxy's own. */
export function linesOf({ code, message: text }: Problem): string[] {
  return code === 'inventory-invalid' ? text.split('\n') : [text];
}

export function problemLine(mark: Span, problem: Problem): Line {
  const [first = '', ...rest] = linesOf(problem);
  return message(mark, first, [...rest.map((each) => line(each)), ...remedy(problem)]);
}

export function remedy({ hint }: Pick<Problem, 'hint'>): Line[] {
  return hint === '' ? [] : [message(REMEDY, hint)];
}

export function widest(texts: readonly string[]): number {
  return texts.reduce((width, text) => Math.max(width, text.length), 0);
}

/** Groups in the order of their first members. */
export function groupBy<T>(items: readonly T[], keyOf: (item: T) => unknown): [T, ...T[]][] {
  const groups = new Map<string, [T, ...T[]]>();
  for (const item of items) {
    const key = JSON.stringify(keyOf(item));
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return [...groups.values()];
}

import type { Document, Line, Span } from './document.js';
import { escapeMarkup, printable } from '../support/printable.js';

/** Includes the colon of `http://` and the dot of `www.`, which would start a link. */
const INLINE_SYNTAX = /[\\`*_[\]|~#$]|:(?=\/)|(?<=www)\./gi;
const LIST_START = /^[-+=]|(?<=^\d{1,9})[.)](?= |$)/;

/** For a pull request or a job summary, so the summary comes first. */
export function renderMarkdown(heading: string, { sections, summary }: Document): string {
  const blocks = [
    `## ${escape(heading)}`,
    summary ? `**${inline([summary])}**` : '',
    ...sections.flatMap(({ title, lines }) => [
      // A horizontal rule keeps a list without a title from joining the one before it.
      title.length > 0 ? `### ${inline(title)}` : '---',
      lines.flatMap((line) => listItem(line, '')).join('\n'),
    ]),
  ];
  return `${blocks.filter((block) => block !== '').join('\n\n')}\n`;
}

function listItem({ mark, spans, details = [] }: Line, indent: string): string[] {
  const lead = mark ? `${escape(mark.text.trim())} ` : '';
  return [
    `${indent}- ${lead}${inline(spans)}`,
    ...details.flatMap((detail) => listItem(detail, `${indent}  `)),
  ];
}

function inline(spans: readonly Span[]): string {
  return escape(spans.map(({ text }) => text).join(''));
}

function escape(text: string): string {
  const escaped = escapeMarkup(printable(text).trim())
    .replace(INLINE_SYNTAX, '\\$&')
    .replace(LIST_START, '\\$&');
  // GitHub looks for mentions, issue numbers and emoji after it has undone the escapes. No emoji
  // is named by two digits, so a time stays whole.
  return escaped.replace(/@(?=\w)|#(?=\d)|:(?!\d\d:)(?=[\w+-]{1,40}:)/g, '$&<!-- -->');
}

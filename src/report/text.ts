import { span, type Document, type Line, type Span } from './document.js';
import { paint } from './paint.js';
import { printable } from '../support/printable.js';
import wrap from './wrap.cjs';

export interface Terminal {
  readonly color: boolean;
  /** Null when the output is not a terminal. */
  readonly columns: number | null;
  /** The height that a report should keep to. Without it, nothing is left out. */
  readonly rows?: number;
}

export const PLAIN: Terminal = { color: false, columns: null };

const INDENT = 2;
const FLOW_COLUMNS = 100;
/** With less room than this beside a wide mark, the text goes below it. */
const MIN_ROOM = 28;

/** How many items each list keeps, in the tries to fit a report on the screen. */
const LIST_LENGTHS = [Infinity, 40, 20, 10, 5];

export function renderText(document: Document, terminal: Terminal): string {
  const { rows = Infinity } = terminal;
  let text = renderWhole(document, terminal);
  for (const length of LIST_LENGTHS) {
    if (text.split('\n').length <= rows) break;
    const sections = document.sections.map(({ title, lines }) => ({
      title,
      lines: shortened(lines, length),
    }));
    text = renderWhole({ ...document, sections }, terminal);
  }
  return text;
}

function shortened(lines: readonly Line[], length: number): Line[] {
  const cut = (whole: Span): Span[] => {
    const items = whole.isList ? whole.text.split(/(?=[,;])/) : [];
    // The note takes the room of a few items.
    if (items.length <= length + 2) return [whole];
    return [
      { ...whole, text: items.slice(0, length).join('') },
      span(` and ${items.length - length} more (-v shows all)`, 'dim'),
    ];
  };
  return lines
    .filter(({ minor }) => !minor)
    .map((line) => ({
      ...line,
      spans: line.spans.flatMap(cut),
      details: shortened(line.details ?? [], length),
    }));
}

function renderWhole({ sections, summary }: Document, terminal: Terminal): string {
  const blocks = sections.map(({ title, lines }) =>
    title.length > 0
      ? [...layOut({ spans: title }, 0, terminal), ...layOutAll(lines, INDENT, terminal)]
      : layOutAll(lines, 0, terminal),
  );
  if (summary) blocks.push(layOut({ spans: [summary] }, 0, terminal));
  return `${blocks.flatMap((rows) => rows.join('\n') || []).join('\n\n')}\n`;
}

export function layOutAll(lines: readonly Line[], indent: number, terminal: Terminal): string[] {
  return lines.flatMap((line) => layOut(line, indent, terminal));
}

function layOut(line: Line, indent: number, terminal: Terminal): string[] {
  const columns = columnsFor(line, terminal);
  const mark = line.mark && span(printable(line.mark.text), line.mark.tone);
  const hang = indent + (mark ? mark.text.length + 1 : 0);
  const details = line.details ?? [];

  if (mark && hang > indent + INDENT && columns - hang < MIN_ROOM) {
    const below = [{ spans: line.spans }, ...details];
    const oneRow = fill([mark, span(' '), ...line.spans], columns - indent, terminal);
    return oneRow.length === 1
      ? [...indented(oneRow, indent), ...layOutAll(details, indent + INDENT, terminal)]
      : layOut({ spans: [mark], details: below }, indent, terminal);
  }

  const [first = '', ...rest] = fill(line.spans, columns - hang, terminal);
  const lead = mark ? `${paint(mark, terminal.color)} ` : '';
  return [
    ...indented([lead + first], indent),
    ...indented(rest, hang),
    ...layOutAll(details, mark ? hang : indent + INDENT, terminal),
  ];
}

function columnsFor({ flows }: Line, { columns }: Terminal): number {
  // A terminal that does not know its size reports 0.
  if (columns !== null && columns > 0) return columns;
  return flows ? FLOW_COLUMNS : Infinity;
}

function fill(spans: readonly Span[], width: number, { color }: Terminal): string[] {
  const rowOf = (textOf: (each: Span) => string): string =>
    spans.map((each) => paint(span(printable(textOf(each)), each.tone), color)).join('');
  const row = rowOf(({ text }) => text);
  // No character takes more columns than it has bytes.
  if (Buffer.byteLength(row) <= width) return [row];
  // Spaces let a list break between its items.
  const spaced = rowOf(({ text, isList }) => (isList ? text.replace(/[,;](?=\S)/g, '$& ') : text));
  return wrap(spaced, Math.max(width, 1));
}

function indented(rows: readonly string[], indent: number): string[] {
  return rows.map((row) => (' '.repeat(indent) + row).trimEnd());
}

// Ansible lets a value in brackets or quotes go on at any indentation, which YAML itself forbids.
import { CST, Lexer } from 'yaml';

const MARKERS: readonly string[] = [CST.DOCUMENT, CST.FLOW_END, CST.SCALAR];
// Each repair reads the text again, so the work is limited. The parser reports what is left.
const MAX_FILE_LENGTH = 250_000;
const MAX_CHARACTERS_READ = 5_000_000;

interface Value {
  readonly start: number;
  readonly end: number;
  readonly isClosed: boolean;
}

/** Indents the continuation lines of each such value. Line numbers do not change. */
export function indentContinuations(typed: string): string {
  if (typed.length > MAX_FILE_LENGTH) return typed;
  let text = typed;
  for (let read = text.length; read < MAX_CHARACTERS_READ; read += text.length) {
    const start = firstOf(text, ({ isClosed }) => !isClosed)?.start;
    // Indentation is ignored at the top of a document, so lexing from here finds the value's end.
    const value = start === undefined ? undefined : firstOf(text.slice(start), () => true);
    if (start === undefined || !value?.isClosed) break;
    const indent = ' '.repeat(Math.min(start - text.lastIndexOf('\n', start), 80));
    const indented = text.slice(start, start + value.end).replaceAll('\n', `\n${indent}`);
    text = text.slice(0, start) + indented + text.slice(start + value.end);
  }
  return text;
}

/** The first outermost value in brackets or quotes that `isWanted` accepts. */
function firstOf(text: string, isWanted: (value: Value) => boolean): Value | undefined {
  let [start, end, depth, previous] = [0, 0, 0, ''];
  for (const token of new Lexer().lex(text)) {
    const isText = previous === CST.SCALAR;
    previous = token;
    if (depth === 0) start = end;
    if (!MARKERS.includes(token)) end += token.length;
    if (isText) continue;
    if (token === '[' || token === '{') depth++;
    const isQuoted = depth === 0 && /^["']/.test(token);
    const isCutShort = token === CST.FLOW_END;
    if (isCutShort) depth = 0;
    if (
      isQuoted ||
      isCutShort ||
      (depth > 0 && (token === ']' || token === '}') && --depth === 0)
    ) {
      const isClosed = isQuoted ? /^(["']).*\1$/s.test(token) : !isCutShort;
      if (isWanted({ start, end, isClosed })) return { start, end, isClosed };
    }
  }
  return undefined;
}

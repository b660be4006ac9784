// Ansible lets a value in brackets or quotes go on at any indentation, which YAML itself forbids.
import { CST, Lexer } from 'yaml';

const MARKERS: readonly string[] = [CST.DOCUMENT, CST.FLOW_END, CST.SCALAR];
// Each repair lengthens the text and reads it again. What these leave, the parser refuses by its line.
const MAX_FILE_LENGTH = 250_000;
const MAX_CHARACTERS_READ = 5_000_000;

interface Value {
  readonly start: number;
  readonly end: number;
  readonly isClosed: boolean;
}

/** Indents the further lines of each such value. Every line keeps its number. */
export function indentContinuations(typed: string): string {
  if (typed.length > MAX_FILE_LENGTH) return typed;
  let text = typed;
  for (let read = text.length; read < MAX_CHARACTERS_READ; read += text.length) {
    const start = firstOf(text, ({ isClosed }) => !isClosed)?.start;
    // At the top of a document, indentation does not count, so the value's true end shows.
    const value = start === undefined ? undefined : firstOf(text.slice(start), () => true);
    if (start === undefined || !value?.isClosed) break;
    const indent = ' '.repeat(Math.min(start - text.lastIndexOf('\n', start), 80));
    const indented = text.slice(start, start + value.end).replaceAll('\n', `\n${indent}`);
    text = text.slice(0, start) + indented + text.slice(start + value.end);
  }
  return text;
}

/** The first outermost value in brackets or quotes that is wanted. */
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

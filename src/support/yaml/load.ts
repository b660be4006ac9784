import { Composer, isScalar, Lexer, LineCounter, Parser, type Document } from 'yaml';
import { WproxyError } from '../errors.js';
import { readText } from '../files.js';
import { explainSyntaxError, findDebris, type Explanation } from './syntax.js';
import { prepareTree, type Dialect, type KeyPath } from './tree.js';

export type { KeyPath };

export interface YamlFile {
  /** Numbers and booleans are strings, exactly as typed, except in kubectl's dialect. */
  readonly data: unknown;
  /** `file:line` of the value at `path`, or of the nearest thing around it that exists. */
  where(path: KeyPath): string;
  /** What was repaired while reading. */
  readonly warnings: string[];
}

/** The parser needs about 0.5 kB a token, so a file well under 5 MB could exhaust memory. */
const MAX_TOKENS = 200_000;

/** `[fd00::1]:22` as a whole value, which YAML would take for a list. */
const BRACKETED_ADDRESS = /^( *(?:- +\w+:|-|\w+:) +)(\[[\da-f:.]+\]:\d+)(?= *$| +#)/gim;

/** Reads a YAML or JSON file. `what` names it in errors, which never quote its text. */
export async function readYamlFile(
  path: string,
  what: string,
  dialect: Dialect = 'strict',
): Promise<YamlFile> {
  return parseYaml(await readText(path, what), path, dialect);
}

export function parseYaml(text: string, path: string, dialect: Dialect): YamlFile {
  const lines = new LineCounter();
  const at = (offset: number): string => `${path}:${Math.max(lines.linePos(offset).line, 1)}`;
  const refuse = (offset: number, [cause, remedy]: Explanation): never => {
    const code = dialect === 'kubectl' ? 'kubeconfig-invalid' : 'yaml-invalid';
    throw new WproxyError(code, `${at(offset)}: ${cause}`, remedy);
  };
  const source = text.replace(BRACKETED_ADDRESS, "$1'$2'");
  // A kubeconfig for a thousand clusters has more tokens.
  const tokens = dialect === 'kubectl' ? [...new Lexer().lex(source)] : limitedTokens(source, path);
  const documents = parseDocuments(tokens, lines, dialect);
  // Only the first error: the others follow from it.
  const [error] = documents.flatMap(({ errors }) => errors);
  const debris = findDebris(source);
  if (debris) refuse(debris.offset, debris.explanation);
  if (error) refuse(error.pos[0], explainSyntaxError(error, source));
  const [document, second] = documents.filter(
    ({ contents }) => contents !== null && !(isScalar(contents) && contents.source === ''),
  );
  if (second?.contents) {
    refuse(second.contents.range[0], [
      'a second YAML document starts here',
      'Remove the --- above it.',
    ]);
  }
  if (!document) return { data: null, where: () => at(0), warnings: [] };

  const { offsetOf, warnings } = prepareTree(document, { source, dialect, at, refuse });
  return { data: document.toJS(), where: (keys) => at(offsetOf(keys)), warnings };
}

export function isMapping(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function limitedTokens(text: string, path: string): string[] {
  const tokens: string[] = [];
  let count = 0;
  for (const token of new Lexer().lex(text)) {
    // Each line and each escape inside a value costs the parser as much as a token.
    count += token.length > 1 ? token.split(/[\n\\]/, MAX_TOKENS + 1).length : 1;
    if (count > MAX_TOKENS) {
      throw new WproxyError(
        'file-too-large',
        `${path} is too large: the limits are 200,000 YAML tokens and 9,999 hosts`,
        'Split it, or move what the hosts share to one place.',
      );
    }
    tokens.push(token);
  }
  return tokens;
}

function parseDocuments(
  tokens: readonly string[],
  lineCounter: LineCounter,
  dialect: Dialect,
): Document.Parsed[] {
  // The parser makes an Error of every stray token, and their stacks can take seconds to capture.
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    lineCounter.addNewLine(0);
    const parser = new Parser(lineCounter.addNewLine);
    const syntax = [...tokens.flatMap((token) => [...parser.next(token)]), ...parser.end()];
    const composer = new Composer({
      ...(dialect !== 'kubectl' && { schema: 'failsafe', customTags: ['null'] }),
      merge: true,
      resolveKnownTags: false,
      // The library's check takes quadratic time.
      uniqueKeys: false,
    });
    const documents = [...composer.compose(syntax)];
    // kubectl ignores any further document.
    return dialect === 'kubectl' ? documents.slice(0, 1) : documents;
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}

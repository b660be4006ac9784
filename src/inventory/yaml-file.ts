import {
  isScalar,
  Lexer,
  LineCounter,
  parseAllDocuments,
  type Document,
  type ParsedNode,
} from 'yaml';
import { WproxyError } from '../support/errors.js';
import { readText } from '../support/files.js';
import { Mistakes } from './mistakes.js';
import { explainSyntaxError, findDebris } from './yaml-syntax.js';
import { YamlValues } from './yaml-values.js';

export type KeyPath = readonly (string | number)[];

export interface YamlFile {
  /** Maps, lists, nulls and strings. Numbers and booleans are strings, exactly as typed. */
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

/**
 * Reads a YAML or JSON file in any encoding. `what` names it in errors, which never quote its text.
 */
export async function readYamlFile(path: string, what: string): Promise<YamlFile> {
  return parseYaml(await readText(path, what), path);
}

/**
 * As `readYamlFile`, for decoded text. `isLenient` is for another tool's file: the last of two
 * equal keys wins, and tags and odd quoting are allowed.
 */
export function parseYaml(text: string, path: string, { isLenient = false } = {}): YamlFile {
  refuseOversized(text, path);
  const lines = new LineCounter();
  const at = (offset: number): string => `${path}:${Math.max(lines.linePos(offset).line, 1)}`;
  const source = text.replace(BRACKETED_ADDRESS, "$1'$2'");
  const mistakes = new Mistakes('yaml-invalid');
  const root = parseRoot(source, lines, (offset, cause, remedy) => {
    mistakes.add(at(offset), cause, remedy);
  });
  mistakes.throwIfAny();

  const values = new YamlValues({ source, at, isLenient, mistakes });
  const data = values.read(root);
  mistakes.throwIfAny();
  return {
    data,
    where: (keys) => at(values.offsetOf(data, keys) ?? root?.range[0] ?? 0),
    warnings: values.warnings,
  };
}

export function isMapping(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function refuseOversized(text: string, path: string): void {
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
  }
}

function parseDocuments(source: string, lineCounter: LineCounter): Document.Parsed[] {
  // The parser makes an Error of every stray token, and their stacks can take seconds to capture.
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    return parseAllDocuments(source, {
      lineCounter,
      schema: 'failsafe',
      resolveKnownTags: false,
      prettyErrors: false,
      // The library's check takes quadratic time. YamlValues makes its own.
      uniqueKeys: false,
    });
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}

function parseRoot(
  source: string,
  lineCounter: LineCounter,
  refuse: (offset: number, cause: string, remedy: string) => void,
): ParsedNode | null {
  const documents = parseDocuments(source, lineCounter);
  // Only the first error: the others follow from it.
  const [error] = documents.flatMap((document) => document.errors);
  const debris = findDebris(source);
  const [root, second] = documents
    .map((document) => document.contents)
    .filter((node) => node !== null && !(isScalar(node) && node.source === ''));
  if (debris) {
    refuse(debris.offset, ...debris.explanation);
  } else if (error) {
    refuse(error.pos[0], ...explainSyntaxError(error, source));
  } else if (second) {
    refuse(second.range[0], 'a second YAML document starts here', 'Remove the --- above it.');
  }
  return root ?? null;
}

import type { ErrorCode, YAMLError } from 'yaml';

export type Explanation = readonly [cause: string, remedy: string];

export const QUOTE_IT = "Put the whole value in single quotes: 'like this'.";

export const BACKSLASH: Explanation = [
  'a backslash inside double quotes starts an escape',
  "Use single quotes: 'C:\\k'.",
];
export const TYPOGRAPHIC_QUOTE: Explanation = [
  'a value has a typographic quote, which YAML does not read as a quote',
  `Retype it as a straight one: ' or ".`,
];
export const STAR: Explanation = ['a value that starts with * is a YAML alias', QUOTE_IT];
export const TOO_DEEP: Explanation = [
  'lists and maps are nested too deeply',
  'Check that this is the right file.',
];

const TAB: Explanation = ['a tab indents this line', 'Indent with spaces: YAML forbids tabs.'];
const INDENTATION: Explanation = [
  'the indentation is wrong, or a bracket is left open',
  'Line the entry up with its siblings, and close each [ and {.',
];
const KEY_AND_VALUE: Explanation = [
  'this is not one `key: value` pair',
  'Check the indentation and the space after the colon, and quote a value that holds ": ".',
];

const BY_CODE: Partial<Record<ErrorCode, Explanation>> = {
  TAB_AS_INDENT: TAB,
  BAD_DQ_ESCAPE: BACKSLASH,
  BAD_INDENT: INDENTATION,
  BAD_SCALAR_START: ['a value starts with a character that YAML reserves', QUOTE_IT],
  BLOCK_AS_IMPLICIT_KEY: KEY_AND_VALUE,
  MULTILINE_IMPLICIT_KEY: KEY_AND_VALUE,
  MISSING_CHAR: [
    'a quote, bracket, comma, colon or dash is missing',
    'Check this line and those above it, and their indentation.',
  ],
  RESOURCE_EXHAUSTION: TOO_DEEP,
};

const DEBRIS: readonly (readonly [RegExp, Explanation])[] = [
  [
    /\0/,
    [
      "this line holds NUL bytes, as when PowerShell's >> appends UTF-16 to a UTF-8 file",
      'Save the whole file as UTF-8.',
    ],
  ],
  [
    /^ *(?:- +)?(?:[\w.-]+:|-)?[\u00a0\u2000-\u200b\u3000]/m,
    [
      'this line has a no-break space where YAML needs a plain one',
      'Retype the spaces on this line.',
    ],
  ],
  [/^```/m, ['this is the fence of a Markdown code block', 'Remove it.']],
  [/^\/\//m, ['// does not start a comment in YAML or JSON', 'Use #, or remove the line.']],
];

/** Finds leftovers of copy and paste, which YAML would misread or report with the wrong cause. */
export function findDebris(source: string): { offset: number; explanation: Explanation } | null {
  for (const [pattern, explanation] of DEBRIS) {
    const offset = source.search(pattern);
    if (offset !== -1) return { offset, explanation };
  }
  return null;
}

/** Says what is wrong in our own words, because the library's can quote a password. */
export function explainSyntaxError(error: YAMLError, source: string): Explanation {
  const [offset] = error.pos;
  const start = source.slice(0, offset).lastIndexOf('\n') + 1;
  const [line = ''] = source.slice(start).split('\n', 1);
  if (/^ *\t/.test(line)) return TAB;
  if (/(?:[-:,] |\[)\*/.test(line)) return STAR;
  if (/[“”„‘’]/.test(line)) return TYPOGRAPHIC_QUOTE;
  return (
    BY_CODE[error.code] ?? [
      'this is not valid YAML',
      'Check the indentation, and put values with special characters in single quotes.',
    ]
  );
}

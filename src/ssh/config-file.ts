import { readdir, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { WproxyError } from '../support/errors.js';
import { readText, resolvePath } from '../support/files.js';
import { matchesGlob } from '../support/glob.js';

const MAX_INCLUDE_DEPTH = 16;
const MAX_FILES = 10_000;

const KEYWORDS = [
  'host',
  'match',
  'include',
  'hostname',
  'user',
  'port',
  'identityfile',
  'identitiesonly',
  'userknownhostsfile',
  'hostkeyalias',
  'proxyjump',
  'proxycommand',
  'certificatefile',
  'canonicalizehostname',
] as const;

export type Keyword = (typeof KEYWORDS)[number];

export interface Directive {
  readonly keyword: Keyword;
  readonly values: readonly [string, ...string[]];
  /** `path:line` */
  readonly where: string;
}

export interface Block {
  /** The Host or Match line that the directives stand under, after those around its Include. */
  readonly conditions: readonly Directive[];
  readonly directives: Directive[];
}

/** Reads an OpenSSH client configuration and all that it includes, in order. */
export async function readConfigBlocks(path: string): Promise<Block[]> {
  const blocks: Block[] = [];
  let files = 0;

  async function read(file: string, outer: readonly Directive[], depth: number): Promise<void> {
    let block = open(outer);
    for (const directive of await readDirectives(file)) {
      if (directive.keyword === 'host' || directive.keyword === 'match') {
        block = open([...outer, directive]);
      } else if (directive.keyword === 'include') {
        for (const included of await includedFiles(directive)) {
          if (depth === MAX_INCLUDE_DEPTH || ++files > MAX_FILES) throw includeLoop(directive);
          await read(included, block.conditions, depth + 1);
        }
        block = open(block.conditions);
      } else {
        block.directives.push(directive);
      }
    }
  }

  function open(conditions: readonly Directive[]): Block {
    const block = { conditions, directives: [] };
    blocks.push(block);
    return block;
  }

  await read(path, [], 0);
  return blocks;
}

export function configError(where: string, cause: string, remedy: string): WproxyError {
  return new WproxyError(
    'ssh-config-invalid',
    `${where}: ${cause}`,
    `${remedy} To read no SSH configuration, set ssh.config to none.`,
  );
}

export function isFile(path: string): Promise<boolean> {
  return stat(path).then(
    (entry) => !entry.isDirectory(),
    () => false,
  );
}

/**
 * The library only splits lines here: its `compute` runs `Match exec` commands and DNS look-ups.
 * One line at a time gives errors a line number, and keeps options we ignore from failing a run.
 */
async function readDirectives(file: string): Promise<Directive[]> {
  const text = await readText(file, 'the SSH configuration');
  const { parse } = await import('ssh-config');
  const split = (keyword: Keyword, rest: string): string[] => {
    if (keyword === 'proxycommand') return [rest];
    // As a Host line, because the library rejects valid criteria such as `!final`.
    const [parsed] = parse(`${keyword === 'match' ? 'host' : keyword} ${rest}`);
    if (!parsed || !('value' in parsed)) return [];
    const words = Array.isArray(parsed.value) ? parsed.value.map(({ val }) => val) : [parsed.value];
    return words.map((word) => word.replace(/^'(.*)'$/, '$1'));
  };
  return text.split('\n').flatMap((line, index): Directive[] => {
    const [, word = '', rest = ''] = /^(\w+)[\s=]*(.*)/s.exec(line.trim()) ?? [];
    const keyword = KEYWORDS.find((known) => known === word.toLowerCase());
    if (!keyword) return [];
    const where = `${file}:${index + 1}`;
    try {
      const [first, ...more] = rest.startsWith('#') ? [] : split(keyword, rest);
      if (first) return [{ keyword, values: [first, ...more], where }];
    } catch {
      // The library's message names neither line nor cause; ours follows.
    }
    throw configError(where, `${word} has no value, or an unclosed quote`, 'Mend that line.');
  });
}

async function includedFiles({ values }: Directive): Promise<string[]> {
  const files: string[] = [];
  for (const pattern of values) {
    // OpenSSH starts relative names from ~/.ssh, wherever the including file is.
    for (const path of await glob(resolvePath(join(homedir(), '.ssh'), pattern))) {
      if (await isFile(path)) files.push(path);
    }
  }
  return files;
}

async function glob(pattern: string): Promise<string[]> {
  if (!/[*?]/.test(pattern) || dirname(pattern) === pattern) return [pattern];
  const wanted = basename(pattern);
  const paths: string[] = [];
  for (const folder of await glob(dirname(pattern))) {
    for (const name of (await readdir(folder).catch(() => [])).sort()) {
      const hidden = name.startsWith('.') && !wanted.startsWith('.');
      if (!hidden && matchesGlob(wanted, name)) paths.push(join(folder, name));
    }
  }
  return paths;
}

function includeLoop({ where }: Directive): WproxyError {
  return configError(
    where,
    `Include nests over ${MAX_INCLUDE_DEPTH} deep or names over ${MAX_FILES} files`,
    'Check that no file includes itself.',
  );
}

import { existsSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import type { WproxyError } from '../support/errors.js';
import { readText } from '../support/files.js';
import { configError, parseDirective, type Directive } from './directives.js';
import { expandHome } from './tokens.js';

const MAX_INCLUDE_DEPTH = 16;
const MAX_FILES = 10_000;

export interface Block {
  /**
   * The Host and Match lines that must all apply: those around the Include, then the block's own.
   */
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

export function inSshFolder(name: string): string {
  return resolve(homedir(), '.ssh', name);
}

export function isFile(path: string): boolean {
  return existsSync(path) && !statSync(path).isDirectory();
}

async function readDirectives(file: string): Promise<Directive[]> {
  const lines = (await readText(file, 'the SSH configuration')).split('\n');
  return lines.flatMap((line, index) => parseDirective(line, `${file}:${index + 1}`) ?? []);
}

async function includedFiles({ values }: Directive): Promise<string[]> {
  const { glob } = await import('glob');
  const asOpenSsh = { nobrace: true, noext: true, noglobstar: true };
  const windowsPathsNoEscape = process.platform === 'win32';
  const files = values.map(async (pattern) => {
    // OpenSSH starts relative names from ~/.ssh, wherever the including file is.
    const path = inSshFolder(expandHome(pattern) ?? pattern);
    return (await glob(path, { ...asOpenSsh, windowsPathsNoEscape })).filter(isFile).sort();
  });
  return (await Promise.all(files)).flat();
}

function includeLoop({ where }: Directive): WproxyError {
  return configError(
    where,
    `Include is nested more than ${MAX_INCLUDE_DEPTH} levels deep, or names more than ${MAX_FILES} files`,
    'Check that no file includes itself.',
  );
}

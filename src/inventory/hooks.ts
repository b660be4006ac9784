import type { InventoryReader } from './reader.js';
import { sections } from './schema.js';
import type { HookSettings } from './types.js';

const AS_LIST = 'Write the program and each argument as an item of a list: [./check.sh, --quick].';

export function readHooks(reader: InventoryReader, data: unknown): HookSettings | undefined {
  const keys = reader.parse(sections.hooks, data, ['hooks']);
  const entries = Object.entries(keys ?? {}).flatMap(([name, typed]) => {
    const at = ['hooks', name];
    const [program, ...args] = [typed].flat();
    if (!program) reader.refuse(at, 'names no program', AS_LIST);
    else if (typeof typed === 'string' && /\s/.test(typed)) {
      reader.refuse(at, 'is a command line, and hooks run with no shell', AS_LIST);
    } else {
      const path = /[\\/]/.test(program) ? reader.path(program) : program;
      return [[name, reader.locate([path, ...args.map((arg) => arg ?? '')] as const, at)] as const];
    }
    return [];
  });
  if (entries.length === 0) return undefined;
  return { commands: Object.fromEntries(entries) };
}

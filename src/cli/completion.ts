// Shell completion, which @bomb.sh/tab derives from the commander definitions.
import type { Command } from 'commander';

/** The answer that leaves the word to the shell, which then offers file names. */
const SHELL_DEFAULT = ':0';

/** Runs `completion SHELL`, which prints a script, or `complete -- WORDS`, which that script calls. */
export async function runCompletion(program: Command, args: readonly string[]): Promise<void> {
  // The library turns file names off for every word, also after --inventory.
  if (args[0] === 'complete' && takesFile(program, args.at(-2))) {
    process.stdout.write(`${SHELL_DEFAULT}\n`);
    return;
  }

  const { default: tab } = await import('@bomb.sh/tab/commander');
  tab(program, { completionCommandName: 'completion' });
  program.parse(args, { from: 'user' });

  // Unlike the other shells, bash falls back to file names only when it is told to.
  if (args[0] === 'completion' && args[1] === 'bash') {
    process.stdout.write('compopt -o default wproxy\n');
  }
}

function takesFile(program: Command, flag = ''): boolean {
  return [program, ...program.commands]
    .flatMap(({ options }) => options)
    .some(({ flags, short, long }) => flags.endsWith('<file>') && [short, long].includes(flag));
}

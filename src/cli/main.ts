import { CommanderError } from 'commander';
import { OUTPUT_FORMATS, type OutputFormat } from '../report/types.js';
import { WproxyError } from '../support/errors.js';
import { EXIT_CODES } from './exit-code.js';
import { DEFAULT_FLAGS } from './options.js';
import { failingOnLostOutput } from './output.js';
import { createProgram, type Invocation } from './program.js';

/** Runs a command line and returns the exit code. */
export function main(args: readonly string[]): Promise<number> {
  return failingOnLostOutput(() => run(args));
}

async function run(args: readonly string[]): Promise<number> {
  // CI systems set a variable that has no value to the empty string.
  if (process.env.WPROXY_INVENTORY === '') delete process.env.WPROXY_INVENTORY;

  const invocation = await parse(args);
  if (typeof invocation === 'number') return invocation;
  const { execute } = await import('./execute.js');
  return execute(invocation);
}

/** Returns an exit code when there is nothing to run, as after `--help`. */
async function parse(args: readonly string[]): Promise<Invocation | number> {
  const chosen: Invocation[] = [];
  const program = createProgram((invocation) => chosen.push(invocation));
  try {
    // The script that `completion` prints runs `complete` at each Tab.
    if (args[0] === 'completion' || args[0] === 'complete') {
      await (await import('./completion.js')).runCompletion(program, args);
      return 0;
    }
    program.parse(args, { from: 'user' });
    return chosen[0] ?? EXIT_CODES.failed;
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0) return 0;
    const output = formatAskedFor(args);
    if (error.code !== 'commander.help') {
      return usageFailure(output, error.message.replace(/^error: /, ''));
    }
    // The help is on stderr by now, which is answer enough for a person.
    return output === 'text' ? error.exitCode : usageFailure(output, 'no known command was given');
  }
}

function formatAskedFor(args: readonly string[]): OutputFormat {
  const asked = /(?:^| )(?:-[qvy]*o ?|--output[ =])(\w+)/.exec(args.join(' '))?.[1];
  return OUTPUT_FORMATS.find((format) => format === asked) ?? DEFAULT_FLAGS.output;
}

/** Bad flags are reported like any other failure, so that `-o json` still gives a document. */
function usageFailure(output: OutputFormat, message: string): Invocation {
  const error = new WproxyError('usage', message, 'See wproxy --help.');
  const flags = { ...DEFAULT_FLAGS, output };
  return { flags, inventories: [flags.inventory], load: () => Promise.reject(error) };
}

import { InvalidArgumentError, Option } from 'commander';
import { OUTPUT_FORMATS, type OutputFormat } from '../report/types.js';

/** The flags of all commands, as parsed. */
export interface Flags {
  readonly inventory: string;
  readonly output: OutputFormat;
  readonly limit?: string;
  readonly parallel: number;
  readonly quiet?: boolean;
  readonly verbose?: boolean;
  readonly metricsFile?: string;
  readonly dryRun?: boolean;
  readonly yes?: boolean;
  readonly maxRestarts?: number;
  readonly abandon?: string;
}

export const DEFAULT_FLAGS: Flags = { inventory: 'inventory.yaml', output: 'text', parallel: 32 };

/** Accepted before or after any command. */
export function globalOptions(): Option[] {
  return [
    new Option('-i, --inventory <file>', 'the inventory')
      .env('WPROXY_INVENTORY')
      .default(DEFAULT_FLAGS.inventory),
    new Option('-o, --output <format>', 'format of the result')
      .choices(OUTPUT_FORMATS)
      .default(DEFAULT_FLAGS.output),
    new Option(
      '--limit <pattern>',
      'only these hosts: names or globs, with commas; !name excludes',
    ),
    new Option('--parallel <n>', 'hosts to observe at once')
      .argParser(wholeNumber(1))
      .default(DEFAULT_FLAGS.parallel),
    new Option('-q, --quiet', 'no progress, and no output when all is in sync'),
    new Option('-v, --verbose', 'show each remote call and its time'),
  ];
}

export const yesOption = (): Option => new Option('-y, --yes', 'do not ask first');

export const metricsOption = (): Option =>
  new Option('--metrics-file <file>', "also write metrics there, in Prometheus' text format");

export const maxRestartsOption = (): Option =>
  new Option('--max-restarts <n>', 'restart at most this many nodes').argParser(wholeNumber(0));

function wholeNumber(least: number): (text: string) => number {
  return (text) => {
    if (/^\d{1,9}$/.test(text) && Number(text) >= least) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number, ${least} or more.`);
  };
}

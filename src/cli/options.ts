import { InvalidArgumentError, Option } from 'commander';
import { isUserName, parseJumpHosts } from '../ssh/destination.js';
import { parseDuration } from '../inventory/values.js';
import { OUTPUT_FORMATS, type OutputFormat } from '../report/types.js';
import { parsePort } from '../support/endpoint.js';
import { maskPasswordsIn } from '../support/secret.js';
import { shorten } from '../support/shorten.js';

/** The flags of all commands, as parsed. */
export interface Flags {
  /** The inventory in hand, of those that `-i` names. */
  readonly inventory: string;
  readonly output: OutputFormat;
  readonly limit?: string;
  readonly parallel: number;
  readonly quiet?: boolean;
  readonly verbose?: boolean;
  readonly metricsFile?: string;
  /** Not a flag. True for the commands that an admin on call needs, such as `halt`. */
  readonly isUrgent?: boolean;
  /** Not a flag. True for `halt`, which has to outlast any outage that a running sync outlasts. */
  readonly awaitsApiServer?: boolean;
  readonly dryRun?: boolean;
  readonly yes?: boolean;
  readonly maxRestarts?: number;
  readonly ignoreWindow?: boolean;
  readonly preflight?: boolean;
  readonly reason?: string;
  readonly revision?: string;
  readonly wait?: boolean;
  readonly abandon?: string;
  readonly all?: boolean;
  readonly url?: string;
  readonly fingerprints?: string;
  /** In milliseconds. */
  readonly interval?: number;
  /** An empty address stands for all. */
  readonly listen?: { readonly address: string; readonly port: number };
  readonly kubeconfig?: string;
  readonly context?: string;
  readonly user?: string;
  readonly privateKey?: string;
  readonly port?: number;
  readonly proxyJump?: string;
  readonly proxy?: string;
}

export const DEFAULT_FLAGS: Flags = { inventory: 'inventory.yaml', output: 'text', parallel: 32 };

export const DEFAULT_INTERVAL_MS = 600_000;

const MAX_REASON_LENGTH = 500;

/** Accepted before or after any command. */
export function globalOptions(): Option[] {
  return [
    new Option(
      '-i, --inventory <file>',
      `the inventory; repeat it for several, in turn (default: ${DEFAULT_FLAGS.inventory})`,
    )
      .env('WPROXY_INVENTORY')
      .argParser((path, earlier: string[] | undefined) => [...(earlier ?? []), path]),
    new Option('-o, --output <format>', 'format of the result')
      .choices(OUTPUT_FORMATS)
      .default(DEFAULT_FLAGS.output),
    new Option(
      '--limit <pattern>',
      'only these hosts: comma-separated names, globs or label selectors; !name excludes',
    ),
    new Option('--parallel <n>', 'how many hosts to read at once')
      .argParser(wholeNumber(1))
      .default(DEFAULT_FLAGS.parallel),
    new Option('-q, --quiet', 'show no progress; if everything is in sync, show only warnings'),
    new Option('-v, --verbose', 'show each remote call and its time, and long lists whole'),
  ];
}

export const yesOption = (): Option => new Option('-y, --yes', 'do not ask for confirmation');

export const metricsOption = (): Option =>
  new Option(
    '--metrics-file <file>',
    "also write metrics to this file, in Prometheus' text format",
  );

export const maxRestartsOption = (): Option =>
  new Option('--max-restarts <n>', 'restart at most this many nodes').argParser(wholeNumber(0));

export const ignoreWindowOption = (): Option =>
  new Option('--ignore-window', 'restart nodes and remove CAs even outside rollout.window');

export const reasonOption = (): Option =>
  new Option('--reason <text>', 'a reason to record in the history and the Events').argParser(
    (text) => shorten(maskPasswordsIn(notBlank(text)), MAX_REASON_LENGTH),
  );

export const revisionOption = (): Option =>
  new Option(
    '--revision <revision>',
    'roll out only if the settings have this revision, which wproxy diff shows',
  ).argParser((text) => notBlank(text).trim().toLowerCase());

export const fingerprintsOption = (): Option =>
  new Option(
    '--fingerprints <file>',
    'record only the keys that this file lists, and do not ask',
  ).argParser(notBlank);

export const intervalOption = (): Option =>
  new Option('--interval <duration>', 'also sync this often, to correct drift')
    .argParser(duration)
    .default(DEFAULT_INTERVAL_MS, '10m');

export const listenOption = (): Option =>
  new Option(
    '--listen <host:port>',
    'serve /metrics and /healthz there; without a host, on every address',
  ).argParser(endpoint);

export function initOptions(): Option[] {
  return [
    new Option('--kubeconfig <file>', "the kubeconfig to use (default: kubectl's)").argParser(
      notBlank,
    ),
    new Option('--context <name>', 'the context to use (default: the current one)').argParser(
      notBlank,
    ),
    new Option('--user <name>', 'the administrator to log in as').argParser(userName),
    new Option('--private-key <file>', 'the key to log in with').argParser(notBlank),
    new Option('--port <n>', "the nodes' SSH port").argParser(port),
    new Option('--proxy-jump <hosts>', 'SSH jump hosts, as for ssh -J').argParser(jumpHosts),
    new Option('--proxy <url>', "the nodes' proxy; default: the cluster's").argParser(notBlank),
  ];
}

function duration(text: string): number {
  const ms = parseDuration(text.trim());
  if (ms) return ms;
  throw new InvalidArgumentError(
    'It needs a unit, as in 30s or 10m, and must be more than 0s and at most 7d.',
  );
}

/** An empty value is probably an unset shell variable, so it must not select the default. */
function notBlank(text: string): string {
  if (text.trim() !== '') return text;
  throw new InvalidArgumentError('It is empty.');
}

function userName(text: string): string {
  if (isUserName(notBlank(text))) return text;
  throw new InvalidArgumentError('Write it as user, DOMAIN\\user or user@domain.');
}

function port(text: string): number {
  const number = parsePort(text);
  if (number !== undefined) return number;
  throw new InvalidArgumentError('It must be a whole number from 1 to 65535.');
}

function endpoint(text: string): Flags['listen'] {
  const [, bracketed, plain, number] = /^(?:\[(.+)\]|([\w.-]*)):(\d+)$/.exec(text.trim()) ?? [];
  if (number) return { address: bracketed ?? plain ?? '', port: port(number) };
  throw new InvalidArgumentError('Write it as 127.0.0.1:9464, [::1]:9464 or :9464.');
}

function jumpHosts(text: string): string {
  if (parseJumpHosts(text)) return text;
  throw new InvalidArgumentError('Write [user@]host[:port], or several separated by commas.');
}

function wholeNumber(least: number): (text: string) => number {
  return (text) => {
    if (/^\d{1,9}$/.test(text) && Number(text) >= least) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number, ${least} or more.`);
  };
}

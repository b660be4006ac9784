import { readFileSync } from 'node:fs';
import { Command, Option } from 'commander';
import type { Handler, Service } from './context.js';
import {
  DEFAULT_FLAGS,
  type Flags,
  fingerprintsOption,
  globalOptions,
  ignoreWindowOption,
  initOptions,
  intervalOption,
  listenOption,
  maxRestartsOption,
  metricsOption,
  reasonOption,
  revisionOption,
  yesOption,
} from './options.js';

/** A parsed command line. Its code is loaded only now, so that `--help` stays quick. */
export interface Invocation {
  readonly flags: Flags;
  readonly inventories: readonly string[];
  /** Whether an inventory that fails or has to wait keeps the later ones from running. */
  readonly stopsUnlessDone?: boolean;
  readonly load: () => Promise<Handler | Service>;
}

interface CommandSpec {
  readonly name: string;
  readonly description: string;
  readonly options: readonly Option[];
  readonly examples: readonly string[];
  readonly load: () => Promise<Handler | Service>;
}

const COMMANDS: readonly CommandSpec[] = [
  {
    name: 'init',
    description: "write a first inventory, from the cluster's Windows Nodes and proxy settings",
    options: initOptions(),
    examples: ['wproxy init', 'wproxy init -i prod.yaml --context prod --user capi'],
    load: async () => (await import('../commands/init/handler.js')).initCommand,
  },
  {
    name: 'trust',
    description: "show unknown hosts' key fingerprints and record them; never replaces a key",
    options: [yesOption(), fingerprintsOption(), reasonOption()],
    examples: ['wproxy trust', 'wproxy trust --fingerprints fingerprints.txt --limit win-4'],
    load: async () => (await import('../commands/trust/handler.js')).trustCommand,
  },
  {
    name: 'doctor',
    description: 'check every precondition, and give the remedy for each that fails',
    options: [
      new Option(
        '--url <url>',
        'only say whether this URL or image is proxied; with --limit, fetch it from those hosts',
      ).conflicts('metricsFile'),
      metricsOption(),
    ],
    examples: [
      'wproxy doctor',
      'wproxy doctor --url https://registry.example/v2/',
      'wproxy doctor --url registry.example/shop/web:2 --limit win-4',
    ],
    load: async () => (await import('../commands/doctor/handler.js')).doctorCommand,
  },
  {
    name: 'diff',
    description: 'show what a sync would change, and which nodes it would restart',
    options: [
      new Option('--preflight', 'also test the new settings from each node that would get them'),
      metricsOption(),
    ],
    examples: [
      'wproxy diff',
      'wproxy diff --preflight',
      'wproxy diff -i staging.yaml -i prod.yaml',
      'wproxy diff -o markdown >> "$GITHUB_STEP_SUMMARY"',
    ],
    load: async () => (await import('../commands/inspect/handler.js')).diffCommand,
  },
  {
    name: 'sync',
    description: 'roll out the settings, draining and restarting one node at a time',
    options: [
      new Option('--dry-run', 'the same as wproxy diff'),
      yesOption(),
      revisionOption(),
      reasonOption(),
      maxRestartsOption(),
      ignoreWindowOption(),
      metricsOption(),
    ],
    examples: [
      'wproxy sync --limit win-1',
      'wproxy sync --revision 3fa1c09b77d2 --reason CHG-1042',
      'wproxy sync --quiet --max-restarts 2',
    ],
    load: async () => (await import('../commands/sync/handler.js')).syncCommand,
  },
  {
    name: 'watch',
    description: 'sync whenever the source or the set of Windows Nodes changes; never asks',
    options: [
      intervalOption(),
      listenOption(),
      reasonOption(),
      maxRestartsOption(),
      metricsOption(),
    ],
    examples: ['wproxy watch --listen :9464', 'wproxy watch --quiet --interval 1h -o json'],
    load: async () => (await import('../commands/watch/handler.js')).watchCommand,
  },
  {
    name: 'verify',
    description: "show what each service's running process holds",
    options: [metricsOption()],
    examples: ['wproxy verify', 'wproxy verify --limit "win-*,!win-3" -o json'],
    load: async () => (await import('../commands/inspect/handler.js')).verifyCommand,
  },
  {
    name: 'config',
    description: 'validate the inventory and show the resolved settings; connects to no host',
    options: [],
    examples: ['wproxy config -i prod.yaml'],
    load: async () => (await import('../commands/config.js')).configCommand,
  },
  {
    name: 'status',
    description: 'show how far the rollout is, the lock, any halt and any turn in progress',
    options: [],
    examples: ['wproxy status'],
    load: async () => (await import('../commands/status/handler.js')).statusCommand,
  },
  {
    name: 'history',
    description: 'show past runs that changed something: who, when, why, and each host',
    options: [],
    examples: ['wproxy history', 'wproxy history -o markdown > audit.md'],
    load: async () => (await import('../commands/history/handler.js')).historyCommand,
  },
  {
    name: 'halt',
    description: 'let the run finish the nodes in progress, and start no other until wproxy resume',
    options: [reasonOption(), new Option('--wait', 'return only once that run has ended')],
    examples: ['wproxy halt --reason "image pulls fail"', 'wproxy halt --wait && wproxy rollback'],
    load: async () => (await import('../commands/halt/handler.js')).haltCommand,
  },
  {
    name: 'resume',
    description: 'lift a halt, so that the next sync goes on',
    options: [
      new Option('--all', 'also lift the halts of other inventories in this cluster'),
      new Option(
        '--abandon <host>',
        "only give up this host's turn; its node stays cordoned",
      ).conflicts('all'),
      reasonOption(),
    ],
    examples: ['wproxy resume', 'wproxy resume --abandon win-2'],
    load: async () => (await import('../commands/resume/handler.js')).resumeCommand,
  },
  {
    name: 'rollback',
    description: 'return hosts to their values before the latest rollout, and halt it',
    options: [
      new Option('--dry-run', 'only show what would be put back'),
      new Option('--preflight', 'a dry run that also tests those values from each node').implies({
        dryRun: true,
      }),
      yesOption(),
      reasonOption(),
      maxRestartsOption(),
      ignoreWindowOption(),
      metricsOption(),
    ],
    examples: [
      'wproxy rollback --dry-run',
      'wproxy rollback',
      'wproxy rollback --limit win-1 --yes',
    ],
    load: async () => (await import('../commands/rollback/handler.js')).rollbackCommand,
  },
  {
    name: 'uninstall',
    description: "remove wproxy's own files and records; the proxy settings stay",
    options: [yesOption(), reasonOption()],
    examples: ['wproxy uninstall', 'wproxy uninstall --yes --reason "handed over to team B"'],
    load: async () => (await import('../commands/uninstall/handler.js')).uninstallCommand,
  },
];

const URGENT = ['status', 'history', 'halt', 'resume', 'rollback'];

const WHOLE_INVENTORY = ['status', 'history', 'halt', 'resume'];
const FOR_ONE_INVENTORY = ['init', 'watch'];

const EXAMPLES = ['wproxy init', 'wproxy diff', 'wproxy sync', 'wproxy verify -o json'];

const COMPLETION_HELP = `
Shell completion:
  wproxy completion bash|zsh|fish|powershell`;

const EXIT_HELP = `
Exit codes:
  0  in sync, or changed and verified
  1  something failed or could not be verified
  2  diff or verify found drift
  3  deferred: nothing is wrong, and a later run continues`;

export function createProgram(choose: (invocation: Invocation) => void): Command {
  const program = new Command('wproxy')
    .description("Keeps Windows Kubernetes nodes on the cluster's proxy settings.")
    .version(packageVersion())
    .exitOverride()
    .configureOutput({ outputError: () => undefined })
    .configureHelp({ showGlobalOptions: true })
    .addHelpText('after', `${examplesHelp(EXAMPLES)}\n${COMPLETION_HELP}\n${EXIT_HELP}`);
  for (const option of globalOptions()) program.addOption(option);

  for (const { name, description, options, examples, load } of COMMANDS) {
    const command = program.command(name).description(description);
    for (const option of options) command.addOption(option);
    command.addHelpText('after', examplesHelp(examples)).action(() => {
      const given = command.optsWithGlobals<Omit<Flags, 'inventory'> & { inventory?: string[] }>();
      const inventories = given.inventory ?? [DEFAULT_FLAGS.inventory];
      if (inventories.length > 1 && FOR_ONE_INVENTORY.includes(name)) {
        command.error(`${name} takes one inventory: run it once for each`);
      }
      if (given.limit !== undefined && WHOLE_INVENTORY.includes(name)) {
        command.error(`${name} covers the whole inventory, so it takes no --limit`);
      }
      const flags = {
        ...given,
        inventory: inventories[0] ?? '',
        isUrgent: URGENT.includes(name),
        awaitsApiServer: name === 'halt',
      };
      choose({ flags, inventories, stopsUnlessDone: name === 'sync' && !flags.dryRun, load });
    });
  }
  return program;
}

function examplesHelp(examples: readonly string[]): string {
  return ['\nExamples:', ...examples].join('\n  ');
}

function packageVersion(): string {
  const manifest = readFileSync(new URL('../../package.json', import.meta.url), 'utf8');
  return (JSON.parse(manifest) as { version: string }).version;
}

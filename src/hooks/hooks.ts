/** The inventory's hooks, as commands on this machine. */
import { dirname } from 'node:path';
import type { HookSettings } from '../inventory/types.js';
import type { Desired } from '../plan/desired.js';
import type { Hooks } from '../rollout/gates/hooks.js';
import type { Clock } from '../support/clock.js';
import { WproxyError } from '../support/errors.js';
import { lookUpProgram } from '../support/programs.js';
import { runCommand } from './run-command.js';
import { knownSecrets, maskPasswordsIn, maskSecretsIn, type Secret } from '../support/secret.js';
import { withoutSecrets } from './secrets.js';

const SHOWN_OUTPUT = 300;
const SCRIPT_REMEDY =
  process.platform === 'win32'
    ? 'Check it. A script needs its interpreter first: [cmd, /c, .\\check.cmd] or [powershell, -File, .\\check.ps1].'
    : 'Check it, and run chmod +x on a script.';

export interface HookOptions {
  readonly inventoryPath: string;
  readonly desired: Desired | null;
  readonly secrets: readonly Secret[];
  readonly runId: string;
  readonly env: NodeJS.ProcessEnv;
  readonly clock: Clock;
}

export function localHooks(settings: HookSettings, options: HookOptions): Hooks {
  const { inventoryPath, runId, clock } = options;
  const values = options.desired?.variables.map(({ value }) => value) ?? [];
  const secrets = knownSecrets(options.secrets, values);
  const inherited = withoutSecrets(options.env, secrets);

  return {
    has: (name) => name in settings.commands,

    async check() {
      for (const [name, { value, where }] of Object.entries(settings.commands)) {
        const found = await lookUpProgram(value[0], inherited);
        if (found === 'program') continue;
        const fault = found === 'missing' ? 'is missing or not executable' : 'is a batch file';
        throw new WproxyError(
          'hook-missing',
          `${where}: the program of hooks.${name}, ${value[0]}, ${fault}`,
          `${SCRIPT_REMEDY} Write ./NAME for a file in the inventory's folder: a bare name is looked for in PATH.`,
        );
      }
    },

    async run(name, { host, node, revision }, signal) {
      const command = settings.commands[name]?.value;
      if (!command) return null;
      const env = {
        ...inherited,
        WPROXY_HOOK: name,
        WPROXY_HOST: host,
        WPROXY_NODE: node ?? '',
        WPROXY_REVISION: revision,
        WPROXY_RUN: runId,
      };
      const failure = await runCommand(command, {
        cwd: dirname(inventoryPath),
        env,
        clock,
        signal,
      });
      if (!failure) return null;
      const said = maskPasswordsIn(maskSecretsIn(failure.output, secrets))
        .replace(/\s+/g, ' ')
        .trim();
      const shown = said.length > SHOWN_OUTPUT ? `…${said.slice(-SHOWN_OUTPUT)}` : said;
      return `The ${name} hook ${command[0]} ${failure.how}${shown && `: ${shown}`}`;
    },
  };
}

/** `npm run test:windows`: tries wproxy's assumptions on one node. See docs/dev/windows-assumptions.md. */
import { program } from 'commander';
import { DEFAULT_FLAGS } from '../../src/cli/options.js';
import { Terminal } from '../../src/cli/terminal.js';
import { Workspace } from '../../src/cli/workspace.js';
import { systemClock as clock } from '../../src/support/clock.js';
import { describeFailure, type Verdict } from './assumption.js';
import { systemOf } from './assumptions/powershell.js';
import { NodeUnderTest } from './node.js';
import { renderReport, safe } from './report.js';
import { tryAssumptions } from './suite.js';

const { inventory, host, restart } = program
  .name('npm run test:windows --')
  .description("Tries wproxy's assumptions about Windows on one node, and prints a report.")
  .requiredOption('--inventory <file>', 'the inventory that has the node')
  .requiredOption('--host <name>', 'the node')
  .option('--restart', 'also drain and restart it twice: a turn and its rollback', false)
  .parse()
  .opts<{ inventory: string; host: string; restart: boolean }>();

async function tryNode(workspace: Workspace): Promise<boolean> {
  const node = await NodeUnderTest.find(workspace);
  try {
    // A refused login says nothing about Windows, so it gets an error and no report.
    await node.windows.connect();
    const verdicts: Verdict[] = [];
    for await (const verdict of tryAssumptions(node, restart)) {
      console.error(`${verdict.outcome.padEnd(10)} ${verdict.id}`);
      verdicts.push(verdict);
    }
    console.log(renderReport(await systemOf(node).catch(() => null), verdicts));
    return verdicts.every(({ outcome }) => outcome !== 'FAILS');
  } finally {
    node.close();
  }
}

try {
  // npm runs scripts in the checkout, but the paths were typed elsewhere.
  process.chdir(process.env.INIT_CWD ?? '.');
  const flags = { ...DEFAULT_FLAGS, inventory, limit: host, quiet: true };
  const { env } = process;
  const terminal = await Terminal.open(flags, env, clock);
  const context = { flags, env, clock, terminal, stop: new AbortController(), memory: {} };
  const { result, warnings } = await Workspace.use(context, async (workspace) => ({
    result: (await tryNode(workspace)) ? ('in-sync' as const) : ('failed' as const),
    warnings: [],
  }));
  for (const warning of warnings) console.error(safe(warning));
  process.exitCode = result === 'failed' ? 1 : 0;
} catch (error) {
  console.error(describeFailure(error).split('\n').map(safe).join('\n'));
  process.exitCode = 1;
}

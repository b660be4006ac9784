import { Command, InvalidArgumentError } from 'commander';
import { messageOf } from '../../../src/support/errors.js';
import { downFleet, upFleet } from './client.js';

const program = new Command('npm run lab --').description('Starts and ends a test fleet');

program
  .command('up')
  .description('start a fleet, which keeps running')
  .requiredOption('--dir <dir>', 'where to write its inventory, kubeconfig and keys')
  .option('--nodes <n>', 'how many Windows nodes', parseCount, 3)
  .option('--sim', 'the simulated fleet, which needs only Node')
  .action(async ({ dir, nodes, sim }) => {
    if (!sim) console.error('Starting the lab. The first start installs its parts.');
    const fleet = await upFleet(sim ? 'sim' : 'lab', dir, nodes);
    console.log(`The ${fleet.kind} fleet is up in ${fleet.dir}`);
  });

program
  .command('down')
  .description('end all that a fleet started')
  .requiredOption('--dir <dir>', 'the folder given to up')
  .action(({ dir }) => downFleet(dir));

await program.parseAsync().catch((error) => program.error(messageOf(error)));

function parseCount(typed: string): number {
  if (!/^[1-9]\d*$/.test(typed)) throw new InvalidArgumentError('Give a whole number from 1.');
  return Number(typed);
}

import { tmpdir } from 'node:os';
import { expect } from 'chai';
import { wproxy } from '../harness/support/cli.js';
import { expectExit } from '../harness/support/scenes.js';

/** `=` marks a flag that takes a value. */
const EVERYWHERE = [
  '-i, --inventory=',
  '-o, --output=',
  '--limit=',
  '--parallel=',
  '-q, --quiet',
  '-v, --verbose',
  '-V, --version',
  '-h, --help',
];

const COMMANDS = {
  init: ['--kubeconfig=', '--context=', '--user=', '--private-key='],
  doctor: ['--url='],
  diff: ['--metrics-file='],
  sync: ['--dry-run', '-y, --yes', '--max-restarts=', '--metrics-file='],
  watch: ['--interval=', '--max-restarts=', '--metrics-file='],
  verify: ['--metrics-file='],
  config: [],
  status: [],
  resume: ['--all', '--abandon='],
  rollback: ['-y, --yes', '--max-restarts=', '--metrics-file='],
};

describe('the commands and flags of 2fdd91d', () => {
  for (const [command, flags] of Object.entries(COMMANDS)) {
    it(`wproxy ${command} has them all`, async () => {
      const help = await wproxy({ dir: tmpdir() }, [command, '--help']);
      expectExit(help, 0);
      expect(help.stdout).to.include(`Usage: wproxy ${command} `);
      const listed = [...help.stdout.matchAll(/^ {2}((?:-\w, )?--[\w-]+)( <)?/gm)];
      expect(listed.map(([, flag, value]) => (value ? `${flag}=` : flag))).to.include.members([
        ...EVERYWHERE,
        ...flags,
      ]);
      for (const format of ['text', 'json', 'markdown', 'junit']) {
        expect(help.stdout).to.include(`"${format}"`);
      }
    });
  }
});

import { tmpdir } from 'node:os';
import { expect } from 'chai';
import { wproxy } from '../harness/support/cli.js';
import { expectExit } from '../harness/support/scenes.js';

/** `=` marks a flag that takes a value. */
const EVERYWHERE = [
  '-i, --inventory=',
  '-o, --output=',
  '--parallel=',
  '-q, --quiet',
  '-v, --verbose',
  '-V, --version',
  '-h, --help',
];

/** `status` and `resume` took `--limit` and ignored it. They now refuse it. */
const COMMANDS = {
  init: ['--limit=', '--kubeconfig=', '--context=', '--user=', '--private-key='],
  doctor: ['--limit=', '--url='],
  diff: ['--limit=', '--metrics-file='],
  sync: ['--limit=', '--dry-run', '-y, --yes', '--max-restarts=', '--metrics-file='],
  watch: ['--limit=', '--interval=', '--max-restarts=', '--metrics-file='],
  verify: ['--limit=', '--metrics-file='],
  config: ['--limit='],
  status: [],
  resume: ['--all', '--abandon='],
  rollback: ['--limit=', '-y, --yes', '--max-restarts=', '--metrics-file='],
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

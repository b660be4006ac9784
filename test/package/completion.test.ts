/** Presses Tab in an interactive bash, on a terminal that util-linux's `script` provides. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, mkdtemp, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { expect } from 'chai';
import { waitFor } from '../harness/fleet/wait.js';
import { installSystemPackages, withInstallLock } from '../harness/lab/install.js';
import { BIN, wproxy } from '../harness/support/cli.js';

const BASH_COMPLETION = '/usr/share/bash-completion/bash_completion';
const CTRL_T = '\x14';

/** Ctrl-T shows the line as it stands, and runs nothing. */
const BASHRC = String.raw`
source ${BASH_COMPLETION}
source <(wproxy completion bash)
bind -x '"\C-t": echo "line=[$READLINE_LINE]"'
PS1='ready> '
`;

describe('shell completion', () => {
  let dir: string;

  before('install bash-completion', async function () {
    this.timeout(20 * 60_000);
    await withInstallLock(() => installSystemPackages({ 'bash-completion': BASH_COMPLETION }));
  });

  before('make a home', async () => {
    dir = await mkdtemp(join(tmpdir(), 'wproxy-completion-'));
    await mkdir(join(dir, 'bin'));
    await symlink(BIN, join(dir, 'bin', 'wproxy'));
    await writeFile(join(dir, 'bashrc'), BASHRC);
    await writeFile(join(dir, 'prod.yaml'), '');
  });

  after(() => rm(dir, { recursive: true, force: true }));

  async function lineAfterTab(typed: string): Promise<string | undefined> {
    const PATH = `${join(dir, 'bin')}${delimiter}${process.env.PATH}`;
    const terminal = spawn('script', ['-qc', 'exec bash --rcfile bashrc', '/dev/null'], {
      cwd: dir,
      env: { PATH, HOME: dir, TERM: 'dumb' },
      timeout: 50_000,
      killSignal: 'SIGKILL',
    });
    const closed = once(terminal, 'close');
    let screen = '';
    terminal.stdout.on('data', (text) => (screen += text));
    const line = () => /line=\[(.*)\]/.exec(screen)?.[1];
    try {
      await waitFor('the prompt', () => screen.includes('ready> '));
      terminal.stdin.write(`${typed}\t${CTRL_T}`);
      await waitFor('the line', line);
      return line();
    } finally {
      terminal.kill('SIGKILL');
      await closed;
    }
  }

  for (const [what, typed, added] of [
    ['a command', 'wproxy roll', 'back '],
    ['a command after a flag', 'wproxy -i prod.yaml doc', 'tor '],
    ["a command's flag", 'wproxy sync --max', '-restarts '],
    ['a global flag after a command', 'wproxy diff --lim', 'it '],
    ["no other command's flag", 'wproxy diff --max', ''],
    ['one of the values of a flag', 'wproxy diff -o mark', 'down '],
    ['a file name for a flag that takes one', 'wproxy diff -i pro', 'd.yaml '],
    ['no file name for another flag', 'wproxy diff --limit pro', ''],
  ]) {
    it(`in bash offers ${what}`, async () => {
      expect(await lineAfterTab(typed)).to.equal(typed + added);
    });
  }

  it('refuses a shell that it does not know', async () => {
    const { code, stdout, stderr } = await wproxy({ dir }, ['completion', 'csh']);
    expect({ code, stdout }).to.eql({ code: 1, stdout: '' });
    expect(stderr).to.include('zsh, bash, fish, powershell');
  });

  it('loads its library for no other command', async () => {
    const loadsIt = async (...args: string[]) =>
      (await wproxy({ dir }, args, { NODE_DEBUG: 'esm,module' })).stderr.includes('@bomb.sh/tab');
    expect(await loadsIt('completion', 'zsh')).to.equal(true);
    expect(await loadsIt('--help')).to.equal(false);
    expect(await loadsIt('config')).to.equal(false);
  });
});

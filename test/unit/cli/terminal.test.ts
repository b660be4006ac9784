import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect } from 'chai';
import { useFleet } from '../../harness/fleet/mocha.js';
import { BIN, editInventory } from '../../harness/support/cli.js';
import { stored } from '../../harness/support/evidence.js';

const QUESTION = '[y/N]';
const SYNC = '"$NODE" "$WPROXY" sync --limit win-1';

describe('the question before a change, at a real terminal', () => {
  const fleet = useFleet();
  const written = async () => Object.keys(await stored(fleet(), 'win-1')).length > 0;

  beforeEach(() => editInventory(fleet(), { 'rollout.settle': '0s' }));

  /** Runs a line in a shell with job control, under util-linux's `script`. Returns the screen. */
  async function type(line: string, answer: string) {
    const { dir } = fleet();
    const env = { PATH: process.env.PATH, HOME: dir, NODE: process.execPath, WPROXY: BIN };
    const terminal = spawn('script', ['--quiet', '--command', `set -m; ${line}`, '/dev/null'], {
      cwd: dir,
      env: { ...env, SHELL: '/bin/sh' },
      timeout: 120_000,
    });
    let screen = '';
    terminal.stdout.setEncoding('utf8').on('data', (text: string) => {
      const wasAsked = screen.includes(QUESTION);
      screen += text;
      if (!wasAsked && screen.includes(QUESTION)) terminal.stdin.write(`${answer}\r`);
    });
    await once(terminal, 'close');
    return screen;
  }

  for (const redirection of ['', '2>&1 | tee log', '2>&1 | tail -n 5', '2>log']) {
    it(`is asked by ${`sync ${redirection}`.trim()}, and no means no`, async () => {
      const screen = await type(`${SYNC} ${redirection}`, 'n');
      expect(screen.slice(0, screen.indexOf(QUESTION) + 1)).to.include('HTTP_PROXY');
      expect(await written()).to.equal(false);
    });
  }

  it('is not followed by the diff again after a yes', async () => {
    const [, after] = (await type(SYNC, 'y')).split(QUESTION);
    expect(after).to.include('Verified in the running').and.not.include('HTTP_PROXY');
  });

  it('lets sync 2>&1 | tee log go ahead on a yes', async () => {
    expect(await type(`${SYNC} 2>&1 | tee log`, 'y')).to.include(QUESTION);
    expect(await readFile(join(fleet().dir, 'log'), 'utf8')).to.include('win-1: changed');
  });

  it('is asked by trust, below the fingerprints, and only a yes records them', async () => {
    const knownHosts = join(fleet().dir, 'known_hosts');
    const listed = await readFile(knownHosts, 'utf8');
    await writeFile(knownHosts, '');
    expect(await type('"$NODE" "$WPROXY" trust', 'n')).to.match(/SHA256:[^]*3 host keys\? \[y/);
    expect(await readFile(knownHosts, 'utf8')).to.equal('');
    await type('"$NODE" "$WPROXY" trust', 'y');
    expect(await readFile(knownHosts, 'utf8')).to.equal(listed);
  });

  for (const [how, line] of Object.entries({
    'with --yes': `${SYNC} --yes 2>&1 | tee log`,
    'as cron runs it': `setsid --wait ${SYNC} </dev/null 2>&1 | cat`,
    'under nohup': `nohup ${SYNC}`,
    'with >log 2>&1': `${SYNC} >log 2>&1`,
    'with >log 2>&1 &': `${SYNC} >log 2>&1 & wait`,
    'with 2>&1 | tee log &': `${SYNC} 2>&1 | tee log & wait`,
  })) {
    it(`is not asked ${how}`, async () => {
      expect(await type(line, 'n')).not.to.include(QUESTION);
      expect(await written()).to.equal(true);
    });
  }
});

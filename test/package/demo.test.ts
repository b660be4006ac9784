import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, readdir, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect } from 'chai';
import { waitFor } from '../harness/fleet/wait.js';

const DEMO = fileURLToPath(new URL('../../tools/demo/main.ts', import.meta.url));

describe('the demo', function () {
  this.timeout(180_000);
  let scratch: string;

  beforeEach(async () => (scratch = await mkdtemp(join(tmpdir(), 'wproxy-'))));
  afterEach(() => rm(scratch, { recursive: true, force: true }));

  /** In a process group of its own, as a shell would start it. */
  function start(env: NodeJS.ProcessEnv = {}) {
    const child = spawn(process.execPath, ['--import=tsx', DEMO], {
      env: { ...process.env, TMPDIR: scratch, ...env },
      detached: true,
    });
    const demo = {
      output: '',
      code: once(child, 'close').then(([code]) => code),
      pressCtrlC: () => process.kill(-child.pid!, 'SIGINT'),
    };
    for (const stream of [child.stdout, child.stderr]) {
      stream.on('data', (text) => (demo.output += text));
    }
    return demo;
  }

  const leftovers = async () => (await readdir(scratch)).filter((name) => /^wproxy-/.test(name));

  it("says that it is simulated, ignores the user's inventory, and clears up", async () => {
    const demo = start({ WPROXY_INVENTORY: join(scratch, 'missing.yaml') });
    expect(await demo.code, demo.output).to.equal(0);
    expect(demo.output).to.match(/simulated[^]*\$ wproxy diff[^]*sync[^]*Node 3 of 3[^]*verify/);
    expect(await leftovers()).to.eql([]);
  });

  it('fails when a step gives the wrong exit code', async () => {
    const seesNoDrift = join(scratch, 'empty.js');
    await writeFile(seesNoDrift, '');
    const demo = start({ WPROXY_BIN: seesNoDrift });
    expect(await demo.code).to.equal(1);
    expect(demo.output).to.include('wproxy diff exited with 0');
    expect(await leftovers()).to.eql([]);
  });

  it('clears up after Ctrl-C during the sync', async () => {
    const demo = start();
    await waitFor('the first turn', () => demo.output.includes('Node 1 of 3'), 120_000);
    demo.pressCtrlC();
    expect(await demo.code).to.equal(1);
    expect(demo.output).to.include('The demo was interrupted.');
    expect(await leftovers()).to.eql([]);
  });

  it('clears up after Ctrl-C while the fleet starts', async () => {
    const demo = start();
    const started = async () =>
      (await readdir(scratch, { recursive: true })).some((path) => path.endsWith('daemon.log'));
    await waitFor("the fleet's daemon", started, 120_000);
    demo.pressCtrlC();
    await demo.code;
    await waitFor('its folder to go', async () => (await leftovers()).length === 0, 60_000);
  });
});

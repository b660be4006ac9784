import { spawnSync } from 'node:child_process';
import { writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { expect } from 'chai';
import { toProblem } from '../../../src/support/errors.js';
import { unwritable } from '../../../src/support/files.js';
import { BIN } from '../../harness/support/cli.js';
import { useFiles } from '../proxy/support.js';

describe('a result that does not reach its reader', () => {
  const write = useFiles();

  function run(script: string) {
    const hosts = Array.from({ length: 40 }, (_, index) => `win-${index}.example`);
    const inventory = { proxy: { source: 'none' }, ssh: { user: 'a', config: 'none' }, hosts };
    const cwd = dirname(write('inventory.yaml', JSON.stringify(inventory)));
    const args = ['-o', 'pipefail', '-c', script, process.execPath, BIN];
    return spawnSync('bash', args, { cwd, encoding: 'utf8' });
  }

  for (const [when, script] of Object.entries({
    'the disk is full': '"$0" "$1" config -o junit >/dev/full',
    'the disk fills half way': 'ulimit -f 1; "$0" "$1" config -o json >result.json',
  })) {
    it(`exits 1 when ${when}`, () => {
      const { status, stderr } = run(script);
      expect(stderr).to.include('Cannot write the result to standard output');
      expect(status).to.equal(1);
    });
  }

  it('is told at once by watch, which goes on', () => {
    const { stdout } = run(`
      echo '{cluster: none, proxy: {source: none}, ssh: {config: none}, hosts: ["127.0.0.1:1"]}' >inventory.yaml
      WPROXY_STATE_DIR=state "$0" "$1" watch -o json >/dev/full 2>said &
      for try in $(seq 300); do grep 'No space\\|no space' said && break; sleep 0.1; done
      kill -9 $! && echo running`);
    expect(stdout).to.match(/Cannot write the result.*\nrunning/);
  });

  it('is no failure when the reader of a pipe has gone', () => {
    expect(run('"$0" "$1" config | true')).to.include({ status: 0, stderr: '' });
  });
});

describe("a fault of the admin's machine", () => {
  const write = useFiles();

  for (const [what, HOME] of Object.entries({
    'a device': '/dev/null',
    'too long': '/a'.repeat(5000),
  })) {
    it(`names HOME when it is ${what}`, () => {
      const inventory = write(
        'i.yaml',
        '{cluster: none, proxy: {source: none}, hosts: [127.0.0.1]}',
      );
      const args = [BIN, 'status', '-i', inventory];
      const { stderr } = spawnSync(process.execPath, args, { env: { HOME }, encoding: 'utf8' });
      expect(stderr).to.include('Set HOME').and.not.include('a bug');
    });
  }

  it('names a full disk', async () => {
    const error = await writeFile('/dev/full', 'x').catch((reason: unknown) => reason);
    expect(unwritable('metrics.prom', error).hint).to.include('is full');
    expect(toProblem(error).hint).to.include('is full');
  });
});

import { spawnSync } from 'node:child_process';
import { dirname } from 'node:path';
import { expect } from 'chai';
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

  it('is no failure when the reader of a pipe has gone', () => {
    expect(run('"$0" "$1" config | true')).to.include({ status: 0, stderr: '' });
  });
});

import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect } from 'chai';
import { useFleet } from '../harness/fleet/mocha.js';
import { editInventory, wproxy } from '../harness/support/cli.js';

describe('hostKeyChecking: accept-new', () => {
  const fleet = useFleet();

  it('records a key in a sync, and not in a dry run', async () => {
    const knownHosts = join(fleet().dir, 'known_hosts');
    await writeFile(knownHosts, '');
    await editInventory(fleet(), {
      'ssh.hostKeyChecking': 'accept-new',
      'proxy.source': 'none',
      'antrea.cleanup': 'off',
    });
    expect((await wproxy(fleet(), ['sync', '--dry-run', '--limit', 'win-1'])).code).to.equal(0);
    expect(await readFile(knownHosts, 'utf8')).to.equal('');
    expect((await wproxy(fleet(), ['sync', '--limit', 'win-1'])).code).to.equal(0);
    expect(await readFile(knownHosts, 'utf8')).to.match(/^\[127\.[\d.]+\]:\d+ \S+ \S+\n$/);
  });
});

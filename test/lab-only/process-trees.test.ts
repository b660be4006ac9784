import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { expect } from 'chai';
import { endProcessTrees } from '../harness/fleet/ledger.js';

function isAlive(pid: string) {
  try {
    return !readFileSync(`/proc/${pid}/stat`, 'utf8').includes(') Z ');
  } catch {
    return false;
  }
}

describe('ending a process tree', () => {
  it('misses no child of a parent that is busy starting them', async () => {
    const script = 'for i in $(seq 300); do sleep 5 >/dev/null & echo $!; done; wait';
    const parent = spawn('sh', ['-c', script], { stdio: ['ignore', 'pipe', 'ignore'] });
    const children: string[] = [];
    const lines = createInterface(parent.stdout).on('line', (pid) => children.push(pid));
    const closed = once(lines, 'close');
    await once(lines, 'line');
    await endProcessTrees([parent.pid!], 'SIGKILL');
    await closed;
    expect(children.filter(isAlive)).to.eql([]);
  });
});

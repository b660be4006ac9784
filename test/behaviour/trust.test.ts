import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect } from 'chai';
import type { TrustResult } from '../../src/report/types.js';
import { fingerprintOf, newKeyPair } from '../harness/fleet/files.js';
import { useFleet } from '../harness/fleet/mocha.js';
import { editInventory, wproxy, wproxyJson } from '../harness/support/cli.js';
import { expectExit } from '../harness/support/scenes.js';

describe('wproxy trust', () => {
  const fleet = useFleet({ reset: 'once' });
  const file = (name: string) => join(fleet().dir, name);
  const knownHosts = async () =>
    (await readFile(file('known_hosts'), 'utf8')).split('\n').filter(Boolean);
  const trust = (...args: string[]) => wproxyJson<TrustResult>(fleet(), ['trust', ...args]);
  const printOf = (line: string) => fingerprintOf(line.replace(/^\S+ /, ''));
  let lines: string[];

  before(async () => {
    lines = await knownHosts();
    await editInventory(fleet(), { 'ssh.privateKey': undefined });
  });
  beforeEach(() => writeFile(file('known_hosts'), ''));

  it('shows the fingerprints, and records nothing where it cannot ask', async () => {
    const run = await wproxy(fleet(), ['trust']);
    expectExit(run, 3);
    for (const line of lines) expect(run.stdout).to.include(printOf(line));
    expect(await knownHosts()).to.eql([]);
  });

  it('records each key once with --yes, and needs no login', async () => {
    await writeFile(file('known_hosts'), lines[0]);
    const run = await trust('--yes');
    expectExit(run, 0);
    expect(run.json.keys.map(({ status }) => status)).to.eql(['known', 'recorded', 'recorded']);
    expect((await trust()).json.result).to.equal('in-sync');
    expect(await knownHosts()).to.eql(lines);
    expect((await fleet().log()).filter(({ event }) => event === 'powershell')).to.eql([]);
  });

  it('records only what the file lists, even with --yes', async () => {
    const list = `\uFEFF256 ${printOf(lines[1])} nt authority\\system@WIN-2 (ECDSA)\r\n`;
    await writeFile(file('list.txt'), list, 'utf16le');
    expectExit(await trust('--fingerprints', 'list.txt', '--limit', 'win-2'), 0);
    expectExit(await trust('--fingerprints', 'list.txt', '--yes'), 1);
    expect(await knownHosts()).to.eql([lines[1]]);
  });

  it('never replaces a changed or a revoked key', async () => {
    const before = [
      lines[0].replace(/ .*/, ` ${newKeyPair().public.trim()}`),
      lines[1].replace(/^\S+/, '@revoked *'),
    ];
    await writeFile(file('known_hosts'), before.join('\n'));
    await writeFile(file('list.txt'), lines.map(printOf).join('\n'));
    const run = await trust('--yes', '--fingerprints', 'list.txt');
    expectExit(run, 1);
    expect(run.json.keys.map(({ error, status }) => error?.code ?? status)).to.eql([
      'ssh-host-key-changed',
      'ssh-host-key-revoked',
      'recorded',
    ]);
    expect(await knownHosts()).to.eql([...before, lines[2]]);
  });
});

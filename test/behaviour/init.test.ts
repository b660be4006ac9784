import { copyFile, mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect } from 'chai';
import { parse } from 'yaml';
import { KEY_FILE } from '../fleet/files.js';
import { useFleet } from '../fleet/mocha.js';
import { wproxy, wproxyJson } from '../support/cli.js';
import { expectExit } from '../support/scenes.js';

describe('wproxy init', () => {
  const fleet = useFleet({ reset: 'once' });
  const home = { dir: '' };
  const ofFleet = (name: string) => join(fleet().dir, name);

  beforeEach(async () => (home.dir = await mkdtemp(join(tmpdir(), 'wproxy-init-'))));
  afterEach(() => rm(home.dir, { recursive: true, force: true }));

  it('leads from a kubeconfig and an SSH configuration to a working diff', async () => {
    const { ssh, hosts } = parse(await readFile(ofFleet('inventory.yaml'), 'utf8'));
    const blocks = hosts.map(
      ({ name, address, port }: Record<string, string>) =>
        `Host ${name}\n  HostName ${address}\n  Port ${port}\n`,
    );
    await mkdir(join(home.dir, '.ssh'));
    await writeFile(join(home.dir, '.ssh', 'config'), blocks.join(''));
    await copyFile(ofFleet('known_hosts'), join(home.dir, '.ssh', 'known_hosts'));

    const login = ['--user', ssh.user, '--private-key', ofFleet(KEY_FILE)];
    const run = await wproxy(home, ['init', '--kubeconfig', ofFleet('kubeconfig'), ...login]);
    expectExit(run, 0);
    expect(run.stdout).to.match(/win-1, win-2, win-3[^]*openshift[^]*wproxy trust[^]*wproxy diff/);

    const diff = await wproxyJson(home, ['diff']);
    expectExit(diff, 2);
    expect(diff.json.warnings).to.eql([]);
    expect(diff.json.hosts.map(({ node }) => node)).to.eql(['win-1', 'win-2', 'win-3']);
  });

  it('names its own flags when it finds no cluster', async () => {
    const hintFor = async (...args: string[]) =>
      (await wproxyJson(home, ['init', ...args])).json.error?.hint;
    expect(await hintFor()).to.include('--kubeconfig');
    expect(await hintFor('--kubeconfig', ofFleet('kubeconfig'), '--context', 'x')).to.include(
      '--context to one of: fleet',
    );
  });
});

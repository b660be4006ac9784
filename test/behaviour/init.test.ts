import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFile, copyFile, mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { expect } from 'chai';
import { parse } from 'yaml';
import type { ConfigResult } from '../../src/report/types.js';
import { KEY_FILE } from '../harness/fleet/files.js';
import { useFleet } from '../harness/fleet/mocha.js';
import { BIN, wproxy, wproxyJson } from '../harness/support/cli.js';
import { expectExit } from '../harness/support/scenes.js';

const README = new URL('../../README.md', import.meta.url);

/** Runs a line at a terminal, under util-linux's `script`, and answers each question with yes. */
async function typeAtTerminal(line: string, home: string, env: NodeJS.ProcessEnv) {
  const command = `wproxy() { "$NODE" "$BIN" "$@"; }; ${line}`;
  const terminal = spawn('script', ['--quiet', '--return', '--command', command, '/dev/null'], {
    cwd: home,
    env: {
      PATH: process.env.PATH,
      SHELL: '/bin/sh',
      HOME: home,
      NODE: process.execPath,
      BIN,
      ...env,
    },
    timeout: 120_000,
  });
  let screen = '';
  let answered = 0;
  terminal.stdout.setEncoding('utf8').on('data', (text: string) => {
    screen += text;
    for (; answered < screen.split('[y/N]').length - 1; answered++) terminal.stdin.write('y\r');
  });
  const [code] = await once(terminal, 'close');
  return { code, screen: stripVTControlCharacters(screen) };
}

describe('wproxy init', () => {
  const fleet = useFleet({ reset: 'once' });
  const home = { dir: '' };
  const ofFleet = (name: string) => join(fleet().dir, name);

  beforeEach(async () => (home.dir = await mkdtemp(join(tmpdir(), 'wproxy-init-'))));
  afterEach(() => rm(home.dir, { recursive: true, force: true }));

  /** The fleet's nodes listen on ports of their own, which only an SSH configuration can say. */
  async function writeSshConfig() {
    const { ssh, hosts } = parse(await readFile(ofFleet('inventory.yaml'), 'utf8'));
    const blocks = hosts.map(
      ({ name, address, port }: Record<string, string>) =>
        `Host ${name}\n  HostName ${address}\n  Port ${port}\n`,
    );
    await mkdir(join(home.dir, '.ssh'));
    await writeFile(join(home.dir, '.ssh', 'config'), blocks.join(''));
    return { user: ssh.user as string };
  }

  it("reaches a first diff by the README's three commands, with no edit", async () => {
    const block = /^## On your own cluster$[^]*?^```sh\n([^]*?)\n```/m.exec(
      await readFile(README, 'utf8'),
    );
    const commands = block?.[1].split('\n') ?? [];
    expect(commands).to.have.length(3);
    const { user } = await writeSshConfig();
    await appendFile(join(home.dir, '.ssh', 'config'), `Host *\n  User ${user}\n`);
    await copyFile(ofFleet(KEY_FILE), join(home.dir, '.ssh', 'id_ecdsa'));

    const runs = [];
    for (const command of commands) {
      runs.push(await typeAtTerminal(command, home.dir, { KUBECONFIG: ofFleet('kubeconfig') }));
    }
    const screens = runs.map(({ screen }) => screen).join('');
    expect(
      runs.map(({ code }) => code),
      screens,
    ).to.eql([0, 0, 2]);
    expect(runs[0].screen).to.match(/1\. .*wproxy trust\s+2\. .*wproxy diff/);
    expect(runs[1].screen).to.include('3 recorded');
    expect(runs[2].screen).to.include('3 hosts: 3 drifted');
  });

  it('leads from its flags to a working diff', async () => {
    const ssh = await writeSshConfig();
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

  it('puts --port, --proxy-jump and --proxy into the inventory', async () => {
    const init = ['init', '--kubeconfig', ofFleet('kubeconfig')];
    for (const bad of ['--port=0', '--port=ssh', '--proxy-jump=a b', '--proxy= ']) {
      expect((await wproxyJson(home, [...init, bad])).json.error?.code, bad).to.equal('usage');
    }
    const flags = ['--port=2222', '--proxy-jump=ops@gate.example', '--proxy=proxy.example:3128'];
    expectExit(await wproxy(home, [...init, ...flags]), 0);
    const { json } = await wproxyJson<ConfigResult>(home, ['config']);
    expect(json.desired.HTTPS_PROXY).to.equal('http://proxy.example:3128');
    expect(json.hosts[0]).to.include({ port: 2222, proxyJump: 'ops@gate.example:22' });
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

import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect } from 'chai';
import { parse, stringify } from 'yaml';
import { START_TIMEOUT_MS } from '../harness/fleet/client.js';
import { installWproxy, runWproxy } from '../harness/lab/windows-cli.js';
import { startWorkstation, type Workstation } from '../harness/lab/workstation.js';
import { countOf, expectDisruptions, turnOf } from '../harness/support/evidence.js';
import { expectExit } from '../harness/support/scenes.js';

const PROFILE = 'C:\\Users\\Cluster Admin';
const FOLDER = 'C:\\Cluster Ops\\prod';
const INVENTORY = `${FOLDER}\\inventory.yaml`;

describe("wproxy on an admin's Windows machine", function () {
  this.timeout(300_000);
  let workstation: Workstation;
  let hosts: unknown[];

  const fromFleet = (name: string) => readFile(join(workstation.fleet.dir, name), 'utf8');
  const read = (path: string) => readFile(workstation.wine.path(path), 'utf8');

  /** With Windows' line ends. */
  const write = (path: string, text: string) =>
    workstation.wine.writeFile(path, text.replaceAll('\n', '\r\n'));

  /** Windows has no HOME. The shell is not in the inventory's folder, where relative paths start. */
  function wproxy(command: string, { inventory = INVENTORY, env = {} } = {}) {
    const shell = { cwd: PROFILE, env: { HOME: '', USERPROFILE: PROFILE, ...env } };
    return runWproxy(workstation.wine, shell, `${command} -i "${inventory}"`);
  }

  function writeInventory(changes: object = {}) {
    const inventory = {
      cluster: { kubeconfig: `${FOLDER}\\kubeconfig` },
      proxy: { source: 'openshift' },
      ssh: { privateKey: '..\\ssh keys\\id_ecdsa', knownHosts: '~\\prod hosts' },
      rollout: { settle: '1s' },
      hosts,
    };
    return write(INVENTORY, `\uFEFF${stringify({ ...inventory, ...changes })}`);
  }

  before('start the machine, and install wproxy', async function () {
    this.timeout(START_TIMEOUT_MS);
    workstation = await startWorkstation(1);
    await installWproxy(workstation.wine);
    ({ hosts } = parse(await fromFleet('inventory.yaml')));
    await write('C:\\Cluster Ops\\ssh keys\\id_ecdsa', await fromFleet('id_ecdsa'));
    await write(`${PROFILE}\\prod hosts`, await fromFleet('known_hosts'));
  });

  beforeEach(async () => {
    await workstation.fleet.reset();
    await write(`${FOLDER}\\kubeconfig`, await fromFleet('kubeconfig'));
    await writeInventory();
  });

  after(() => workstation?.stop());

  it('passes doctor', async () => {
    const doctor = await wproxy('doctor');
    expectExit(doctor, 0);
    expect(doctor.stdout).to.include(`${INVENTORY} is valid`).and.include('login (win-1)');
  });

  it('shows the drift, syncs it, and then finds none', async () => {
    const diff = await wproxy(`diff --metrics-file "${FOLDER}\\wproxy.prom"`);
    expectExit(diff, 2);
    expect(await read(`${FOLDER}\\wproxy.prom`)).to.match(/^wproxy_/m);
    const [, proxy] = /\+ HTTPS_PROXY (\S+)/.exec(diff.stdout) ?? [];

    expectExit(await wproxy('sync'), 0);
    await expectDisruptions(workstation.fleet, turnOf('win-1'));
    const held = await workstation.fleet.host('win-1').serviceEnvironment('kubelet');
    expect(held.HTTPS_PROXY)
      .to.match(/^http:/)
      .and.equal(proxy);
    expectExit(await wproxy('diff'), 0);
  });

  it('finds the kubeconfig and the SSH configuration in the profile, and records a host key', async () => {
    await write(`${PROFILE}\\.kube\\config`, await fromFleet('kubeconfig'));
    await write(`${PROFILE}\\.ssh\\config`, 'Include conf.d\\*.conf\n');
    await write(
      `${PROFILE}\\.ssh\\conf.d\\prod.conf`,
      'IdentityFile "C:\\Cluster Ops\\ssh keys\\id_ecdsa"\n',
    );
    const ssh = { hostKeyChecking: 'accept-new' };
    await writeInventory({ cluster: undefined, proxy: { source: 'none' }, ssh });

    expectExit(await wproxy('sync'), 0);
    expect(await read(`${PROFILE}\\.ssh\\known_hosts`)).to.equal(await fromFleet('known_hosts'));
  });

  describe('outside Kubernetes', () => {
    const statesIn = async (folder: string) =>
      (await readdir(workstation.wine.path(folder), { recursive: true })).filter((path) =>
        /^\w+\/state\.json$/.test(path),
      );

    beforeEach(() => writeInventory({ cluster: 'none', proxy: { source: 'none' } }));

    it("keeps one state in the profile, whatever the letter case of the inventory's path", async () => {
      expectExit(await wproxy('sync'), 0);
      expectExit(await wproxy('halt', { inventory: INVENTORY.toLowerCase() }), 0);
      expect((await wproxy('status')).stdout).to.include('Halted');
      expect(await statesIn(`${PROFILE}\\.local\\state\\wproxy`)).to.have.length(1);
    });

    it('keeps it in WPROXY_STATE_DIR', async () => {
      const folder = 'C:\\Cluster Ops\\wproxy state';
      expectExit(await wproxy('sync', { env: { WPROXY_STATE_DIR: folder } }), 0);
      expect(await statesIn(folder)).to.have.length(1);
    });
  });

  it('refuses a batch file as a hook before any restart, and runs it as the remedy says', async () => {
    await write(`${FOLDER}\\check.cmd`, '@echo %WPROXY_NODE%>checked.txt\n');
    await writeInventory({ hooks: { afterNode: '.\\check.cmd' } });
    const refused = await wproxy('sync');
    expectExit(refused, 1);
    expect(refused.stdout).to.include('is a batch file').and.include('[cmd, /c, .\\check.cmd]');
    expect(await countOf(workstation.fleet, 'cordon')).to.equal(0);

    await writeInventory({ hooks: { afterNode: ['cmd', '/c', '.\\check.cmd'] } });
    expectExit(await wproxy('sync'), 0);
    expect(await read(`${FOLDER}\\checked.txt`)).to.equal('win-1\r\n');
  });

  it('refuses a batch file as a credential plugin, and runs it as the remedy says', async () => {
    const kubeconfig = parse(await fromFleet('kubeconfig'));
    const apiVersion = 'client.authentication.k8s.io/v1';
    const credential = { apiVersion, kind: 'ExecCredential', status: kubeconfig.users[0].user };
    await write(`${FOLDER}\\login.cmd`, `@echo ${JSON.stringify(credential)}\n`);
    const loginWith = async (command: string, ...args: string[]) => {
      kubeconfig.users[0].user = { exec: { apiVersion, interactiveMode: 'Never', command, args } };
      await write(`${FOLDER}\\kubeconfig`, stringify(kubeconfig));
      return wproxy('config', { env: { Path: `%Path%;${FOLDER}` } });
    };

    for (const command of ['.\\login.cmd', 'login']) {
      const refused = await loginWith(command);
      expectExit(refused, 1);
      expect(refused.stderr).to.include('is a batch file').and.include('command to cmd');
    }
    expectExit(await loginWith('cmd', '/c', 'login.cmd'), 0);
  });
});

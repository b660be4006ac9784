import assert from 'node:assert/strict';
import { cp, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { stringify } from 'yaml';
import { installSystemPackages } from '../../test/harness/lab/install.js';
import { diffInSync } from './commands.js';
import type { SizedFleet } from './fleets.js';
import { timed } from './measure.js';

const ANSIBLE_PLAYBOOK = '/usr/bin/ansible-playbook';
const LIBRARY = '/usr/lib/python3/dist-packages';
const PLAYBOOK = fileURLToPath(new URL('playbook.yaml', import.meta.url));
const TASKS = 3;

/** Returns Ansible's version, and a call that checks the fleet and requires no change. */
export async function prepareAnsible(fleet: SizedFleet) {
  await installSystemPackages({ ansible: `${LIBRARY}/ansible_collections/ansible/windows` });
  const { dir, hosts } = fleet;
  const options = { dir, env: { LC_ALL: 'C.UTF-8', PYTHONPATH: await patchedCopy(dir) } };
  const inventory = await writeInventory(fleet);
  const { stdout: about } = await timed([ANSIBLE_PLAYBOOK, '--version'], options);

  async function check() {
    const flags = ['--check', '--forks', String(hosts.length), '--inventory', inventory];
    const run = await timed([ANSIBLE_PLAYBOOK, ...flags, PLAYBOOK], options);
    for (const host of hosts) {
      assert.match(run.stdout, new RegExp(`^${host} +: ok=${TASKS} +changed=0 `, 'm'));
    }
    return run;
  }
  return { version: /core ([\d.]+)/.exec(about)?.[1], check };
}

/** Ansible's C# compiler step emits debug symbols, which Wine cannot. Leaving them out is quicker. */
async function patchedCopy(dir: string): Promise<string> {
  const library = join(dir, 'python');
  await cp(join(LIBRARY, 'ansible'), join(library, 'ansible'), {
    recursive: true,
    dereference: true,
    // Or Python would compile every module again.
    preserveTimestamps: true,
  });
  const file = join(library, 'ansible/module_utils/powershell/Ansible.ModuleUtils.AddType.psm1');
  const source = await readFile(file, 'utf8');
  await writeFile(file, source.replaceAll('($code_ms, $pdb_ms)', '($code_ms)'));
  return library;
}

async function writeInventory(fleet: SizedFleet): Promise<string> {
  const [shutdownScript] = await fleet.host(fleet.hosts[0]).shutdownScripts();
  const all = {
    hosts: Object.fromEntries(fleet.hosts.map((host) => [host, null])),
    vars: {
      ansible_shell_type: 'cmd',
      ansible_ssh_common_args: `-F ${join(fleet.dir, 'ssh_config')}`,
      proxy_variables: (await diffInSync(fleet)).result.desired,
      shutdown_script: shutdownScript,
    },
  };
  const path = join(fleet.dir, 'ansible-inventory.yaml');
  await writeFile(path, stringify({ all }));
  return path;
}

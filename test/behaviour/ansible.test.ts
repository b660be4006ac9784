import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect } from 'chai';
import type { ConfigResult } from '../../src/report/types.js';
import { useFleet } from '../harness/fleet/mocha.js';
import { editInventory, wproxy, wproxyJson } from '../harness/support/cli.js';

describe('hosts from an Ansible inventory', () => {
  const fleet = useFleet();

  it('are shown by config with their jump hosts, in text and JSON', async () => {
    const jump = "ansible_ssh_common_args='-J a@outer.example,b@gate.example:2'";
    await writeFile(join(fleet().dir, 'hosts.ini'), `behind.example ${jump}\ndirect.example`);
    await editInventory(fleet(), { hosts: [{ ansible: 'hosts.ini' }] });
    const route = 'a@outer.example:22,b@gate.example:2';
    const { json } = await wproxyJson<ConfigResult>(fleet(), ['config']);
    expect(json.hosts.map(({ proxyJump }) => proxyJump)).to.eql([route, undefined]);
    expect((await wproxy(fleet(), ['config'])).stdout).to.include(
      `behind.example:22 via ${route}\n`,
    );
  });

  it('are dialled with its addresses, ports, user and key', async () => {
    const [{ name, address, port, user }] = (await wproxyJson<ConfigResult>(fleet(), ['config']))
      .json.hosts;
    const lines = [
      '[windows]',
      `${name} ansible_host=${address} ansible_port=${port}`,
      '[windows:vars]',
      `ansible_user=${user}`,
      `ansible_ssh_private_key_file=${join(fleet().dir, 'id_ecdsa')}`,
    ];
    await writeFile(join(fleet().dir, 'hosts.ini'), lines.join('\r\n'));
    await editInventory(fleet(), {
      hosts: [{ ansible: 'hosts.ini', group: 'windows' }],
      'ssh.user': undefined,
      'ssh.privateKey': undefined,
    });
    const { json } = await wproxyJson(fleet(), ['diff']);
    expect(json.hosts).to.have.length(1);
    expect(json.hosts[0]).to.include({ node: name, user, status: 'drift' });
  });
});

import { expect } from 'chai';
import { PROXY, useFolder } from './support.js';

const INI = `
loose.example
[blue]
win-[01:03:2].example   # two hosts
named ansible_host=192.0.2.9 ansible_user='CORP\\own' note="a # b"
[green]
nat-[a:b].example:2222
[windows:children]
blue
green
[linux]
db.example ansible_user={{ lookup('env', 'USER') }}
[all:vars]
ansible_user=everyone  # by default
[windows:vars]
ansible_user = "windows"
ansible_port=22 # as usual
[blue:vars]
ansible_user=CORP\\blue
`;

const YAML = `
all:
  vars: {ansible_user: everyone}
  hosts: loose.example
  children:
    windows:
      vars:
        ansible_user: windows
        ansible_port: 22
        ansible_password: !vault |
          $ANSIBLE_VAULT;1.1;AES256
      children:
        blue:
          vars: {ansible_user: CORP\\blue}
          hosts:
            win-[01:03:2].example:
            named: {ansible_host: 192.0.2.9, ansible_user: CORP\\own}
        green:
          hosts:
            nat-[a:b].example:2222:
linux:
  hosts:
    db.example: {ansible_user: "{{ user }}"}
`;

describe('hosts from an Ansible inventory', () => {
  const { path, write, resolve, refusal } = useFolder();
  const find = (content: string | Buffer, keys = '') => {
    write('ansible/hosts', content);
    return resolve(`${PROXY}hosts: {ansible: ansible/hosts, ${keys}}`);
  };
  const logins = async (content: string | Buffer, keys = '') =>
    (await find(content, keys)).hosts.map(
      ({ name, ssh }) => `${name} ${ssh.user ?? ''}@${ssh.address}:${ssh.port ?? ''}`,
    );

  const asUtf16 = Buffer.from(`\uFEFF${INI.replaceAll('\n', '\r\n')}`, 'utf16le');
  for (const [format, content] of Object.entries({ INI, YAML, 'INI in UTF-16': asUtf16 })) {
    it(`reads groups, children, ranges and variables from ${format}`, async () => {
      expect(await logins(content, 'group: windows')).to.eql([
        'win-01.example CORP\\blue@win-01.example:22',
        'win-03.example CORP\\blue@win-03.example:22',
        'named CORP\\own@192.0.2.9:22',
        'nat-a.example windows@nat-a.example:2222',
        'nat-b.example windows@nat-b.example:2222',
      ]);
      expect(await logins(content, 'group: ungrouped')).to.eql([
        'loose.example everyone@loose.example:',
      ]);
    });

    it(`refuses a template in ${format} only where it is used`, async () => {
      expect(await refusal(find(content))).to.match(/hosts:\d+: ansible_user is a template/);
      expect(await logins(content, 'group: linux, user: u')).to.eql(['db.example u@db.example:']);
    });
  }

  it('orders groups of one depth by priority, then by name', async () => {
    const text = '[b]\nh\n[a]\nh\n[b:vars]\nansible_user=b\n[a:vars]\nansible_user=a\n';
    expect(await logins(text)).to.eql(['h b@h:']);
    expect(await logins(`${text}ansible_group_priority=2`)).to.eql(['h a@h:']);
  });

  it('prefers the ansible_ssh_ spellings, as Ansible does', async () => {
    const text =
      'h ansible_ssh_host=x ansible_host=y ansible_user=u\n[all:vars]\nansible_ssh_user=s';
    expect(await logins(text)).to.eql(['h s@x:']);
  });

  it('applies group_vars and host_vars in their places', async () => {
    write('ansible/group_vars/all.yml', 'ansible_user: all-file\nansible_port: 1');
    write('ansible/group_vars/g/main.yml', 'ansible_port: 2');
    write('ansible/group_vars/g/vault.yml', '$ANSIBLE_VAULT;1.1;AES256\n00');
    write('ansible/host_vars/c', 'ansible_user: host-file');
    const text = '[g]\na\nb ansible_user=line\nc ansible_user=line\n[g:vars]\nansible_user=group';
    expect(await logins(text)).to.eql(['a all-file@a:2', 'b line@b:2', 'c host-file@c:2']);
    expect((await find(text)).warnings.join()).to.include('vault.yml is encrypted');
  });

  it('finds a key file from the Ansible file', async () => {
    const { hosts } = await find('h ansible_ssh_private_key_file=keys/id');
    expect(hosts[0]?.ssh.privateKey).to.equal(path('ansible/keys/id'));
  });

  it("does not dial WinRM's port", async () => {
    const { hosts, warnings } = await find(
      'a\nb\n[all:vars]\nansible_connection=winrm\nansible_port=5986',
    );
    expect(hosts.map(({ ssh }) => ssh.port)).to.eql([undefined, undefined]);
    expect(warnings).to.have.length(1);
  });

  it('reads IPv6 addresses', async () => {
    expect(await logins('fd00::1\n[fd00::2]:2222')).to.eql([
      'fd00::1 @fd00::1:',
      'fd00::2 @fd00::2:2222',
    ]);
  });

  it('names the nearest groups to one that is missing', async () => {
    const shown = await refusal(find(INI, 'group: window'));
    expect(shown).to.include('has no group window | The nearest names are windows,');
  });

  for (const [text, expected] of [
    ['h ansible_port=ssh', '1: ansible_port is not valid'],
    ['h ansible_password=a hunter2', '1: this line has something other than a variable'],
    ["h ansible_password='hunter2", '1: a quote is left open'],
    ['h Ansible_User=a', '1: Ansible ignores Ansible_User'],
    ['u:hunter2@h', '1: this is not a host'],
    ['[a b]', "1: this is not a section's header"],
    ['h\n[typo:vars]\na=b', '2: there is no group typo'],
    ['[a]\nh\n[a:children]\nb\n[b:children]\na', '1: the group a contains itself'],
    ['w[3:1]', '1: this range is not valid'],
    ['w[01:100]', '1: this range is not valid'],
    ['w[1:99999999999]', '1: this range holds 10,000 hosts or more'],
    ['w[1:999]-[1:999]', '1: this range holds 10,000 hosts or more'],
    ['a[1:6000]\nb[1:6000]', '2: the file holds 10,000 hosts or more'],
    ['a[1:9000]\n'.repeat(60), ' the file has too many groups or members'],
    [
      'all:\n  hosts:\n    h:\n      ansible_user: !vault |\n        $ANSIBLE_VAULT;1.1',
      '4: ansible_user is a vault value',
    ],
    ['all:\n  hosts:\n    - h', '2: Ansible expects a map'],
    ['all:\n  h.example:', '2: this key does not belong in a group'],
    ['plugin: aws_ec2', '1: this file configures an inventory plugin'],
    ['$ANSIBLE_VAULT;1.1;AES256\n00', '1: this is encrypted'],
    ['#!/bin/sh\necho', '1: this is a script'],
  ] as const) {
    it(`refuses ${JSON.stringify(text.slice(0, 50))}`, async () => {
      const shown = await refusal(find(text));
      expect(shown).to.include(`hosts:${expected}`).and.not.include('hunter2');
    });
  }
});

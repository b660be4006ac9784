import { expect } from 'chai';
import { resolveTargets } from '../../../src/ssh/targets.js';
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
db.example ansible_user={{ lookup('pipe', 'whoami') }}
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

  it("warns of WinRM's port where the playbook chooses the connection", async () => {
    const text = 'a\nb\n[all:vars]\nansible_port=5986';
    expect((await find(text)).warnings).to.have.length(1);
    expect((await find(text)).warnings[0]).to.match(/hosts:4: 5986 is WinRM's port.*Set port: 22/);
    expect((await find(text, 'port: 22')).warnings).to.eql([]);
    const inherited = `a ansible_connection=ssh\n[all:vars]\nansible_connection=winrm\nansible_port=5986`;
    expect((await find(inherited)).warnings.join()).to.include("5986 is WinRM's port");
  });

  it('passes over hosts with a local connection', async () => {
    const text = 'localhost ansible_connection=local\nh\n';
    expect([await logins(text), (await find(text)).warnings]).to.eql([['h @h:'], []]);
    const { hosts, warnings } = await find(
      `${text}runner ansible_connection=ansible.builtin.local`,
    );
    expect(hosts).to.have.length(1);
    expect(warnings.join()).to.include('hosts:3: hosts with a local connection');
  });

  it('takes the user from user@address, unless ansible_user is set', async () => {
    const text =
      'a ansible_host=capi@192.0.2.1\ncapi@192.0.2.2\nc ansible_host=capi@x ansible_user=u';
    expect(await logins(text)).to.eql([
      'a capi@192.0.2.1:',
      'capi@192.0.2.2 capi@192.0.2.2:',
      'c u@x:',
    ]);
  });

  it('fills in plain templates', async () => {
    write(
      'ansible/group_vars/all.yml',
      'net: "{{ site }}.2"\nansible_user: "{{inventory_hostname_short}}"',
    );
    const text = 'a.example ansible_host={{net}}.{{ id }} id=11\n[all:vars]\nsite=192.0\nid=1';
    expect(await logins(text)).to.eql(['a.example a@192.0.2.11:']);
  });

  it('lets a host whose address is another template be written out, as its remedy says', async () => {
    const shown = await refusal(find('a ansible_host="{{ net | ipmath(1) }}"\nb'));
    const entry = /\{ name: a, .*? \}/
      .exec(shown)?.[0]
      .replace('ADDRESS', 'x')
      .replace('USER', 'u');
    const { hosts } = await resolve(`${PROXY}hosts: [{ansible: ansible/hosts}, ${entry}]`);
    expect(hosts.map(({ name, ssh }) => `${name} ${ssh.address}`)).to.eql(['b b', 'a x']);
  });

  it('reads a folder as one inventory', async () => {
    write('all/10-hosts.ini', '[g]\na\n');
    write('all/20-more/hosts.yml', 'g: {hosts: {b: }}');
    write('all/30-vars', '[g:vars]\nansible_user=u');
    write('all/group_vars/g.yml', 'ansible_port: 2');
    for (const name of ['README.md', '.hidden', 'hosts~']) write(`all/${name}`, '[g]\nno');
    const { hosts, warnings } = await resolve(`${PROXY}hosts: {ansible: all, group: g}`);
    expect(hosts.map(({ ssh }) => `${ssh.user}@${ssh.address}:${ssh.port}`)).to.eql([
      'u@a:2',
      'u@b:2',
    ]);
    expect(warnings).to.eql([]);
  });

  describe('with SSH arguments', () => {
    const dial = async (variable: string, { entry = '', shared = '' } = {}) => {
      write('ansible/hosts', `h\n[all:vars]\ngate=gate.example\n${variable}`);
      const found = await resolve(
        `${PROXY}ssh: {config: none, ${shared}}\nhosts: {ansible: ansible/hosts, ${entry}}`,
      );
      const { targets, warnings } = await resolveTargets(found.hosts.map(({ ssh }) => ssh));
      const [{ jump, ...target }] = targets;
      const via = jump && `${jump.user}@${jump.address}:${jump.port}`;
      return { target, via, warnings: [...found.warnings, ...warnings].join() };
    };

    for (const variable of [
      "ansible_ssh_common_args='-o ProxyJump=ops@gate.example:2'",
      'ansible_ssh_extra_args=-C -J ops@{{ gate }}:2',
      `ansible_ssh_args='-o "ProxyJump ops@gate.example:2" -o StrictHostKeyChecking=no'`,
      `ansible_ssh_common_args='-o ProxyCommand="ssh -W %h:%p -q -p 2 ops@gate.example"'`,
      String.raw`ansible_ssh_common_args="-oProxyCommand=\"ssh -l ops {{gate}} -p2 -W %h:%p\""`,
    ]) {
      it(`goes through the jump host of ${variable}`, async () => {
        expect(await dial(variable)).to.include({ via: 'ops@gate.example:2', warnings: '' });
      });
    }

    it("ranks that jump host below the entry's, and above the shared one", async () => {
      const variable = 'ansible_ssh_common_args=-J u@found';
      expect((await dial(variable, { entry: 'proxyJump: u@own' })).via).to.equal('u@own:22');
      expect((await dial(variable, { shared: 'proxyJump: u@all' })).via).to.equal('u@found:22');
    });

    it('takes the login and the configuration from them, but not /dev/null', async () => {
      write('ansible/ssh.cfg', 'Host h\nProxyJump u@gate');
      const { target, via } = await dial(
        'ansible_ssh_common_args=-F ssh.cfg -p 2 -o User=u -o UserKnownHostsFile=/dev/null',
      );
      expect([target.user, target.port, via]).to.eql(['u', 2, 'u@gate:22']);
      expect(target.knownHosts).not.to.include('/dev/null');
    });

    it('takes a tunnel program, unless the inventory names a jump host', async () => {
      const variable = 'ansible_ssh_common_args=-o ProxyCommand="nc -x gate %h %p"';
      expect((await dial(variable)).target.proxyCommand?.command).to.equal('nc -x gate %h %p');
      expect((await dial(variable, { shared: 'proxyJump: u@all' })).via).to.equal('u@all:22');
    });

    it('warns of a jump host that it cannot read, until the entry sets proxyJump', async () => {
      const variable = 'ansible_ssh_common_args=-J {{ groups.gate[0] }}';
      const { via, warnings } = await dial(variable, { shared: 'proxyJump: u@all' });
      expect(via).to.equal('u@all:22');
      expect(warnings).to.match(/hosts:4: .*proxyJump/);
      expect((await dial(variable, { entry: 'proxyJump: none' })).warnings).to.equal('');
    });
  });

  const oddities = {
    'a repeated key': '    note: 1\n    note: 2\n    ansible_user: first',
    'an under-indented list': '    list: [\n  a, "]",\n  {b: c}\n    ]\n    map: {a: 1,\nb: 2}',
    'an under-indented string': '    text: "a\n  b"',
    'brackets in a block of text': '    script: |\n      a: [\n      "b',
    tags: '    a: !!int 1\n    b: !custom x',
    'a Windows path in double quotes': '    path: "C:\\temp"',
    'vars that are no map': '    a=b',
    'an unknown key in a group': '  description: the nodes',
  };
  for (const [what, lines] of Object.entries(oddities)) {
    it(`passes over ${what}`, async () => {
      const text = `g:\n  vars:\n${lines}\n  hosts:\n    h: {ansible_user: u}\nversion: 1`;
      expect(await logins(text)).to.eql(['h u@h:']);
    });
  }

  it('takes the last of two equal keys, and keeps the numbers of lines', async () => {
    const text =
      'g:\n  hosts:\n    h:\n      ansible_port: 1\n      a: [\n  b]\n      ansible_port: ';
    expect(await logins(`${text}2`)).to.eql(['h @h:2']);
    expect(await refusal(find(`${text}x`))).to.include('hosts:7: ansible_port is not valid');
  });

  it('minds what is odd only in the group that it uses', async () => {
    const ini = '[g]\nh\n[other]\nroot@l1\nu:p@l2\nl3 Ansible_User=a ansible_port=ssh';
    expect(await logins(ini, 'group: g')).to.eql(['h @h:']);
    const yaml = 'g: {hosts: h}\nother: {hosts: l1, l2: }';
    expect((await find(yaml, 'group: g')).warnings).to.eql([]);
    expect((await find(yaml, 'group: other')).warnings.join()).to.include('hosts:2: this key');
  });

  it('reads IPv6 addresses', async () => {
    expect(await logins('fd00::1\n[fd00::2]:2222')).to.eql([
      'fd00::1 @fd00::1:',
      'fd00::2 @fd00::2:2222',
    ]);
  });

  it('names the nearest groups to one that is missing', async () => {
    const shown = await refusal(find(INI, 'group: window'));
    expect(shown).to.include('has no group window | Did you mean windows?');
    expect(await refusal(find('', 'group: windows'))).to.include('hosts is empty');
  });

  for (const [text, expected] of [
    ['h ansible_port=ssh', '1: ansible_port is not valid'],
    ['h ansible_password=a hunter2', '1: this line has text that is not name=value'],
    ["h ansible_password='hunter2", '1: a quote is left open'],
    ['h Ansible_User=a', '1: Ansible ignores Ansible_User'],
    ['u:hunter2@h', '1: this is not a host'],
    [
      'h ansible_host={{net}}.1',
      '1: ansible_host is a template, and the inventory does not set net',
    ],
    ['h ansible_user={{a}} a={{b}} b={{a}}', '1: ansible_user is a template that refers to itself'],
    ['all:\n  vars:\n    a: [b,\n  hosts: h', '4: the indentation is wrong'],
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

import { expect } from 'chai';
import { PROXY, useFolder } from './support.js';

describe("templates in Ansible's variables", () => {
  const { write, load, refusal } = useFolder();

  async function loginWith(variable: string | Buffer) {
    const head = '[gates]\nlast\n[first]\ngate ansible_host=gate.example\nlast\n[win]\nwin-1\n';
    write(
      'hosts',
      Buffer.concat([Buffer.from(`${head}[win:vars]\nvia=gate\n`), Buffer.from(variable)]),
    );
    write('group_vars/first.yml', 'ansible_user: "ops-{{ inventory_hostname }}"');
    const env = { LOGIN: 'ada', BLANK: '' };
    const inventory = await load(`${PROXY}hosts: {ansible: hosts, group: win}`, env);
    const { hosts, warnings } = await inventory.resolveHosts(() => expect.fail());
    expect(warnings).to.eql([]);
    return hosts[0].ssh;
  }

  for (const [template, user] of Object.entries({
    "lookup('env', 'LOGIN')": 'ada',
    'lookup("ansible.builtin.env","LOGIN")': 'ada',
    "lookup('env', 'LOGIN') | default('root', true)": 'ada',
    "lookup('env', 'UNSET') | default('root', true)": 'root',
    "lookup('env', 'UNSET') | default('root', boolean=true)": 'root',
    "lookup('env', 'UNSET', default='root')": 'root',
    "lookup('env', 'LOGIN', default='root')": 'ada',
    "lookup('env', 'UNSET') or lookup('env', 'BLANK') or 'root'": 'root',
    "lookup('env', 'LOGIN') or 'root'": 'ada',
    "lookup('env', 'UNSET') | default(22, true) | int": '22',
    "lookup('env', 'BLANK') | d(via, True)": 'gate',
    "unset | default(lookup('env', 'LOGIN'))": 'ada',
    "hostvars['gate']['ansible_user']": 'ops-gate',
    'hostvars.gate.ansible_user': 'ops-gate',
    'hostvars["gate"].ansible_host': 'gate.example',
    'hostvars[via].ansible_user': 'ops-gate',
    "hostvars[inventory_hostname]['via']": 'gate',
    "hostvars[groups['first'][0]]['ansible_user']": 'ops-gate',
    'hostvars[groups.first[1]].ansible_user': 'ops-last',
    'hostvars[groups.first.1].ansible_user': 'ops-last',
    "hostvars[groups['first'] | first].ansible_user": 'ops-gate',
    "hostvars['gate'].ansible_port | default(22)": '22',
  })) {
    it(`fills in ${template}`, async () => {
      expect((await loginWith(`ansible_user={{ ${template} }}`)).user).to.equal(user);
    });
  }

  for (const [template, cause] of Object.entries({
    "lookup('env', 'UNSET')": 'the environment variable UNSET, which is not set',
    "lookup('env', 'UNSET') | default('root')": 'UNSET, which is not set',
    "lookup('pipe', 'whoami')": 'fills in only',
    "lookup('env', 'LOGIN') | upper": 'fills in only',
    "hostvars['nobody'].ansible_user": 'the variables of nobody are not known',
    "hostvars['gate'].ansible_port": 'does not set ansible_port',
    "hostvars['win-1'].ansible_user": 'the variables of win-1 are not known',
    "groups['first'][2]": 'lists no such host',
  })) {
    it(`refuses ${template}`, async () => {
      expect(await refusal(loginWith(`ansible_user={{ ${template} }}`))).to.include(cause);
    });
  }

  it('refuses a value in another code page only if it is used', async () => {
    const unused = Buffer.from('# é\nsite=Kraków\nansible_user=ada', 'latin1');
    expect((await loginWith(unused)).user).to.equal('ada');
    expect(await refusal(loginWith(Buffer.from('ansible_user=José', 'latin1')))).to.include(
      'hosts:10: ansible_user has a character that is not UTF-8',
    );
  });
});

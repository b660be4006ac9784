import { execFileSync } from 'node:child_process';
import { expect } from 'chai';
import fc from 'fast-check';
import type { InventoryHost } from '../../src/inventory/types.js';
import { resolveTargets } from '../../src/ssh/targets.js';
import { installSystemPackages, withInstallLock } from '../harness/lab/install.js';
import { PROXY, useFolder } from '../unit/inventory/support.js';
import { inventories, TEMPLATED_HOST } from './ansible-inventories.js';

const ANSIBLE_INVENTORY = '/usr/bin/ansible-inventory';
const SEED = 11;
const INVENTORIES_OF_EACH_LAYOUT = 3;

type Variables = Record<string, string | number | undefined>;
type Listing = Record<string, { hosts?: string[]; children?: string[] } | undefined> & {
  _meta: { hostvars: Record<string, Variables> };
};

describe('Ansible inventories, against ansible-inventory', () => {
  const { path, write, resolve, refusal } = useFolder();
  before(function () {
    this.timeout(0);
    return withInstallLock(() => installSystemPackages({ ansible: ANSIBLE_INVENTORY }));
  });

  function list(): Listing {
    const env = {
      PATH: process.env.PATH,
      HOME: path(''),
      LC_ALL: 'C.UTF-8',
      // Before 2.19, Ansible also ignored .ini files in a folder.
      ANSIBLE_INVENTORY_IGNORE: '.md',
      ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED: 'true',
    };
    const args = ['--inventory', path('inventory'), '--list'];
    return JSON.parse(
      execFileSync(ANSIBLE_INVENTORY, args, {
        env,
        stdio: 'pipe',
        encoding: 'utf8',
        timeout: 50_000,
      }),
    );
  }

  function membersOf(listing: Listing, group: string): string[] {
    const { hosts = [], children = [] } = listing[group] ?? {};
    const all = new Set([...hosts, ...children.flatMap((child) => membersOf(listing, child))]);
    return [...all].filter((name) => listing._meta.hostvars[name].ansible_connection !== 'local');
  }

  /** ansible-inventory says which value of each variable wins, and leaves its templates in. */
  function byAnsible(listing: Listing, name: string) {
    const variables: Variables = {
      ...listing._meta.hostvars[name],
      inventory_hostname: name,
      inventory_hostname_short: name.split('.')[0],
    };
    const text = (key: string): string | undefined =>
      variables[key]?.toString().replace(/\{\{ ?(\w+) ?\}\}/g, (_, inner) => text(inner) ?? '');
    const either = (key: string) => text(`ansible_ssh_${key}`) ?? text(`ansible_${key}`);
    const [address, user] = (either('host') ?? name).split('@').reverse();
    return {
      address,
      user: either('user') ?? user,
      port: either('port'),
      key: either('private_key_file'),
      jump: /gate[\w.]*/.exec(text('ansible_ssh_common_args') ?? '')?.[0],
    };
  }

  async function byWproxy({ name, ssh }: InventoryHost) {
    const [{ jump }] = (await resolveTargets([ssh])).targets;
    const { address, user, port, privateKey } = ssh;
    return [name, { address, user, port: port?.toString(), key: privateKey, jump: jump?.address }];
  }

  const find = (...entries: string[]) =>
    resolve(`${PROXY}ssh: {config: none}\nhosts: [${entries.join()}]`);

  for (const layout of ['INI', 'YAML', 'folder'] as const) {
    const samples = fc.sample(inventories(layout), {
      seed: SEED + layout.length,
      numRuns: INVENTORIES_OF_EACH_LAYOUT,
      unbiased: true,
    });
    for (const [index, files] of samples.entries()) {
      it(`agrees on every group of ${layout} inventory ${index + 1}`, async () => {
        for (const [name, text] of Object.entries(files)) write(name, text);
        const listing = list();
        expect(membersOf(listing, 'all')).to.have.length.above(5);

        for (const group of Object.keys(listing).filter((key) => key !== '_meta')) {
          const members = membersOf(listing, group);
          const entries = [`{ansible: inventory, group: ${group}}`, 'written.example'];
          // The only refusal that is allowed, and its remedy is followed to the letter.
          if (members.includes(TEMPLATED_HOST)) {
            const shown = await refusal(find(...entries));
            expect(shown).to.match(/^inventory\S*:\d+: ansible_ssh_host is a template/);
            entries.push(/\{ name: .*? \}/.exec(shown.split('|')[1])?.[0] ?? '');
          }
          const { hosts } = await find(...entries);
          expect(
            hosts.map(({ name }) => name),
            group,
          ).to.have.members([...members, 'written.example']);
          const isFound = (name: string) => members.includes(name) && name !== TEMPLATED_HOST;
          const found = await Promise.all(hosts.filter(({ name }) => isFound(name)).map(byWproxy));
          const expected = members.filter(isFound).map((name) => [name, byAnsible(listing, name)]);
          expect(Object.fromEntries(found), group).to.eql(Object.fromEntries(expected));
        }
      });
    }
  }
});

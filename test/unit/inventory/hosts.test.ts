import { expect } from 'chai';
import sinon from 'sinon';
import { readLimit } from '../../../src/inventory/limit.js';
import { WproxyError } from '../../../src/support/errors.js';
import { PROXY, useFolder } from './support.js';

const connectTimeoutMs = 20_000;
const node = (name: string, ...internal: string[]) => ({
  name,
  addresses: internal.map((address) => ({ type: 'InternalIP', address })),
});
const clusterWith = (nodes: ReturnType<typeof node>[], data?: object) => ({
  windowsNodes: sinon.fake.resolves(nodes),
  getObject: sinon.fake.resolves({ data }),
});

describe("the inventory's hosts", () => {
  const { path, load, resolve, refusal } = useFolder();

  for (const [typed, ssh] of [
    ['win-1.example', { address: 'win-1.example' }],
    ['admin@win-1.example:2222', { address: 'win-1.example', user: 'admin', port: 2222 }],
    ['CORP\\admin@win-1.example', { address: 'win-1.example', user: 'CORP\\admin' }],
    ['admin@corp.example@win-1.example', { address: 'win-1.example', user: 'admin@corp.example' }],
    ['[fd00::1]:22', { address: 'fd00::1', port: 22 }],
    ['fd00::1', { address: 'fd00::1' }],
    ['ssh://192.0.2.1:22', { address: '192.0.2.1', port: 22 }],
  ] as const) {
    it(`splits ${typed}, and sets nothing else`, async () => {
      const { hosts } = await resolve(`${PROXY}hosts: ${typed}`);
      expect(hosts).to.eql([{ name: ssh.address, ssh: { ...ssh, connectTimeoutMs } }]);
    });
  }

  it("lets a host's SSH keys win over the shared ones", async () => {
    const { hosts } = await resolve(
      `${PROXY}ssh: {user: all, port: "22", config: none, knownHosts: kh, connectTimeout: 5s}\n` +
        'hosts: [~, {name: a, address: a.example, node: n, user: own, ssh: {port: 2, config: c}}, b]',
    );
    const shared = { knownHosts: path('kh'), connectTimeoutMs: 5000 };
    expect(hosts).to.eql([
      {
        name: 'a',
        node: 'n',
        ssh: { ...shared, address: 'a.example', user: 'own', port: 2, config: path('c') },
      },
      { name: 'b', ssh: { ...shared, address: 'b', user: 'all', port: 22, config: null } },
    ]);
  });

  it('names hosts behind one address by their ports', async () => {
    const { hosts } = await resolve(`${PROXY}hosts: [nat.example, "nat.example:2222"]`);
    expect(hosts.map(({ name }) => name)).to.eql(['nat.example:22', 'nat.example:2222']);
  });

  for (const [hosts, expected] of [
    ['[]', 'hosts is missing or empty'],
    ['[a.example, "A.example.:22"]', 'listed twice'],
    ['["fd00::1", "fd00:0::1"]', 'listed twice'],
    ['[{name: a, address: x}, {name: A, address: y}]', 'listed twice'],
    ['[{name: a, address: x}, a]', 'listed twice'],
    ['[{address: x, node: n}, {address: y, node: n}]', 'listed twice'],
    ['a.example b.example', 'Write one host'],
    ['["a.example:0"]', 'Write one host'],
    ['[192.0.2.010]', 'Write one host'],
    ['[-oProxyCommand]', 'Write one host'],
    ['{user: a}', 'has no address'],
    ['{address: a@x, user: b}', 'sets user twice'],
    ['{address: x, port: 1, ssh: {port: 2}}', 'sets port twice'],
    ['{selector: a=b, name: x}', 'name cannot be used with selector'],
    ['{address: x, group: g}', 'group cannot be used with a single host'],
    ['{selector: a=b}\ncluster: none', 'selector needs a cluster'],
    ['{configMap: windows-instances}\ncluster: none', 'configMap needs a cluster'],
    [`[${Array.from({ length: 10_000 }, (_, i) => `h${i}`)}]`, '10,000 hosts or more'],
  ] as const) {
    it(`refuses ${hosts.slice(0, 60)}`, async () => {
      const shown = await refusal(load(`${PROXY}hosts: ${hosts}`));
      expect(shown).to.include('inventory.yaml:2: ').and.include(expected);
    });
  }

  describe('look-ups in the cluster', () => {
    it('finds Nodes by selector, IPv4 first', async () => {
      const cluster = clusterWith([
        node('a', 'fd00::1', '192.0.2.1'),
        node('b', 'fd00::2'),
        node('c'),
      ]);
      const { hosts, warnings } = await resolve(`${PROXY}hosts: {selector: x=y, user: u}`, cluster);
      expect(cluster.windowsNodes.args).to.eql([['x=y']]);
      expect(hosts).to.eql(
        Object.entries({ a: '192.0.2.1', b: 'fd00::2', c: 'c' }).map(([name, address]) => ({
          name,
          node: name,
          ssh: { address, user: 'u', connectTimeoutMs },
        })),
      );
      expect(warnings.join()).to.include('Node c has no InternalIP');
    });

    it('looks afresh each time, opening the cluster once for it', async () => {
      const nodes = [node('a', '192.0.2.1')];
      const open = sinon.fake.resolves(clusterWith(nodes));
      const inventory = await load(`${PROXY}hosts: [{selector: x=y}, {configMap: c}]`);
      expect((await inventory.resolveHosts(open)).hosts).to.have.length(1);
      nodes.push(node('b', '192.0.2.2'));
      expect((await inventory.resolveHosts(open)).hosts).to.have.length(2);
      expect(open.callCount).to.equal(2);
    });

    it("reads OpenShift's ConfigMap", async () => {
      const cluster = clusterWith([], { 'a.example': 'username=core\n' });
      const text = `${PROXY}ssh: {user: all}\nhosts: {configMap: windows-instances}`;
      expect((await resolve(text, cluster)).hosts).to.eql([
        { name: 'a.example', ssh: { address: 'a.example', user: 'core', connectTimeoutMs } },
      ]);
      expect(cluster.getObject.firstArg).to.eql({
        apiVersion: 'v1',
        resource: 'configmaps',
        namespace: 'openshift-windows-machine-config-operator',
        name: 'windows-instances',
      });
    });

    it('refuses a ConfigMap in another format without showing its values', async () => {
      const cluster = clusterWith([], { token: 'hunter2' });
      const shown = await refusal(resolve(`${PROXY}hosts: {configMap: c, namespace: n}`, cluster));
      expect(shown).to.include('ConfigMap n/c').and.not.include('hunter2');
    });

    for (const written of ['192.0.2.1', 'fd00::1', 'WIN-1', '{address: x, node: win-1.example}']) {
      it(`lets ${written}, written out, win over the Node`, async () => {
        const cluster = clusterWith([
          node('win-1.example', '192.0.2.1', 'fd00::1'),
          node('win-2.example', '192.0.2.2'),
        ]);
        const text = `${PROXY}hosts:\n- {selector: x=y, user: pool}\n- ${written}`;
        const { hosts } = await resolve(text, cluster);
        expect(hosts.map(({ ssh }) => ssh.user)).to.eql(['pool', undefined]);
        expect(hosts[0]?.name).to.equal('win-2.example');
      });
    }

    it('drops no Node for a short name that fits several', async () => {
      const cluster = clusterWith([node('w.a', '192.0.2.1'), node('w.b', '192.0.2.2')]);
      const { hosts } = await resolve(`${PROXY}hosts: [w, {selector: x=y}]`, cluster);
      expect(hosts).to.have.length(3);
    });

    it('refuses a host that two look-ups find', async () => {
      const text = `${PROXY}hosts:\n- selector: a=b\n- selector: c=d`;
      const shown = await refusal(resolve(text, clusterWith([node('a', '192.0.2.1')])));
      expect(shown).to.include('inventory.yaml:4: a is listed twice: inventory.yaml:3');
    });

    it('warns of a look-up that finds nothing, and fails when no host is left', async () => {
      const { warnings } = await resolve(`${PROXY}hosts: [a, {selector: x=y}]`, clusterWith([]));
      expect(warnings.join()).to.include('this selector finds no host');
      const shown = await refusal(resolve(`${PROXY}hosts: {selector: x=y}`, clusterWith([])));
      expect(shown).to.include('the entries under hosts find no host');
    });

    it("points the cluster's error at the entry", async () => {
      const getObject = sinon.fake.rejects(new WproxyError('api-forbidden', 'Denied', 'Ask.'));
      const cluster = { ...clusterWith([]), getObject };
      const shown = await refusal(resolve(`${PROXY}hosts: {configMap: c}`, cluster));
      expect(shown).to.equal('inventory.yaml:2: Denied | Ask.');
    });
  });
});

describe('--limit', () => {
  const hosts = [
    { name: 'win-1', ssh: { address: '192.0.2.1', connectTimeoutMs } },
    { name: 'win-2', node: 'blue-2', ssh: { address: '192.0.2.2', connectTimeoutMs } },
    { name: 'win-10', ssh: { address: 'far.example', connectTimeoutMs } },
  ];

  for (const [pattern, names] of Object.entries({
    'WIN-1': 'win-1',
    'win-10, win-1,': 'win-1 win-10',
    'win-?': 'win-1 win-2',
    '192.0.2.*': 'win-1 win-2',
    'blue-2': 'win-2',
    '!win-2': 'win-1 win-10',
    '!*.example,win*': 'win-1 win-2',
  })) {
    it(`selects ${names} for ${pattern}`, () => {
      expect(readLimit(hosts, pattern).hosts.map(({ name }) => name)).to.eql(names.split(' '));
    });
  }

  for (const [pattern, [names, selector]] of Object.entries({
    'pool!=gpu': ['win-1 win-2 win-10', 'pool!=gpu'],
    'win-?, zone in (a, win-10, b), !win-2,x==y': ['win-1', 'zone in (a,win-10,b),x==y'],
    '!example.com/gpu,zone notin (a),win-2': ['win-2', '!example.com/gpu,zone notin (a)'],
  })) {
    it(`tells names from the label selector in ${pattern}`, () => {
      const limit = readLimit(hosts, pattern);
      expect(limit.hosts.map(({ name }) => name)).to.eql(names.split(' '));
      expect(limit.selector).to.equal(selector);
      expect(limit.named.has(hosts[2])).to.equal(false);
    });
  }

  it('takes what matches a host for a name, however much it looks like a selector', () => {
    const odd = ['a=b', 'rack/1', 'x in (y'].map((name) => ({ ...hosts[0], name }));
    expect(readLimit(odd, 'x in (y,a=*,rack/1,!A=B')).to.deep.include({
      hosts: odd.slice(1),
      selector: null,
    });
  });

  it('names the nearest hosts when a term matches none, even an exclusion', () => {
    for (const pattern of ['win-1,wn-2', '!wn-2']) {
      expect(() => readLimit(hosts, pattern))
        .to.throw(WproxyError, '"wn-2" matches no host')
        .with.property('hint')
        .that.includes('Did you mean win-2?');
    }
  });

  it('refuses a pattern that leaves no host', () => {
    for (const pattern of ['', ' , ', '!*']) {
      expect(() => readLimit(hosts, pattern)).to.throw(WproxyError, 'leaves no host');
    }
  });
});

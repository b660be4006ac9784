import { expect } from 'chai';
import { parse } from 'yaml';
import { combineDesired } from '../../src/plan/desired.js';
import { quickWorld } from './scenes.js';
import { GOOD } from './settings.js';
import type { World } from './world.js';

const addService = (clusterIP: string) => (world: World) =>
  world.api('POST', '/api/v1/namespaces/default/services', {
    metadata: { name: 'kubernetes' },
    spec: { clusterIP },
  });

const runOn = (providerID: string) => (world: World) =>
  world.patchNode('win-2', { spec: { providerID } });

const addLinuxNode = (address: string) => (world: World) =>
  world.api('POST', '/api/v1/nodes', {
    metadata: { name: 'linux-1', labels: { 'kubernetes.io/os': 'linux' } },
    spec: {},
    status: { addresses: [{ type: 'InternalIP', address }] },
  });

function desiredWith(entries: string[]) {
  const NO_PROXY = [GOOD.proxy.variables.NO_PROXY, ...entries].join();
  const proxy = { ...GOOD.proxy, variables: { ...GOOD.proxy.variables, NO_PROXY } };
  return combineDesired({ env: [], serviceOverrides: 'report' }, proxy);
}

async function giveProxyByHand(world: World, name: string) {
  const host = world.host(name);
  for (const variable of ['HTTP_PROXY', 'HTTPS_PROXY']) {
    await host.setMachineVariable(variable, 'http://old.example:3128');
  }
  host.machine.startServices();
}

describe('an address that NO_PROXY would leave to the proxy', () => {
  const gaps = [
    ['the kubernetes Service', '172.20.0.1', addService],
    ['an IPv6 kubernetes Service', 'fd00:10:96::1', addService],
    ['a Linux Node', '10.4.7.11', addLinuxNode],
    ['an IPv6 Linux Node', 'fd00::11', addLinuxNode],
    ["AWS's metadata", '169.254.169.254', () => runOn('aws:///eu-west-1a/i-0abc')],
    ["Azure's metadata", '169.254.169.254', () => runOn('azure:///subscriptions/a/vm/0')],
    ["Alibaba's metadata", '100.100.100.200', () => runOn('alicloud://region.i-1')],
  ] as const;

  for (const [what, address, arrange] of gaps) {
    it(`stops the sync for ${what}, with a line that mends it`, async () => {
      const world = quickWorld(2);
      arrange(address)(world);
      const { warnings } = await world.run({ command: 'diff' });
      expect(warnings.join()).to.include(`would be refused. NO_PROXY does not cover ${address},`);
      const { error } = await world.run();
      expect(error?.code).to.equal('api-server-proxied');
      expect(world.hosts.map(({ writes }) => writes)).to.eql([0, 0]);

      const line = parse(/extraNoProxy: \[.*\]/.exec(error?.hint ?? '')![0]);
      const mended = await world.run({ desired: desiredWith(line.extraNoProxy) });
      expect(mended.result).to.equal('changed');
      expect(mended.warnings.join()).not.to.include(address);
    });
  }

  it('only warns if a Ready node already runs so', async () => {
    const world = quickWorld(2);
    addService('172.20.0.1')(world);
    await giveProxyByHand(world, 'win-2');
    const { result, warnings } = await world.run();
    expect(result).to.equal('changed');
    expect(warnings.join()).to.match(/172\.20\.0\.1.*Ready nodes already run so/);
  });

  for (const limit of [undefined, ['win-2']]) {
    it(`takes a node in sync for an example, with --limit ${limit ?? 'unset'}`, async () => {
      const world = quickWorld(2);
      await world.run({ limit: ['win-1'] });
      addService('172.20.0.1')(world);
      const { result, warnings } = await world.run({ limit });
      expect(result).to.equal('changed');
      expect(warnings.join()).to.include('Ready nodes already run so');
    });
  }

  it('takes no node that is NotReady for an example', async () => {
    const world = quickWorld(2);
    addService('172.20.0.1')(world);
    await giveProxyByHand(world, 'win-2');
    await world.misbehave('win-2', { notReadyWhenHolding: 'old.example' });
    await world.clock.run(world.clock.sleep(5000));
    expect((await world.run()).error?.code).to.equal('api-server-proxied');
  });

  it('lets allowProxiedApiServer excuse the Service, and not the metadata address', async () => {
    const world = quickWorld(2);
    const { inventory } = world;
    world.inventory = { ...inventory, proxy: { ...inventory.proxy, allowProxiedApiServer: true } };
    addService('172.20.0.1')(world);
    runOn('gce://project/zone/win-2')(world);
    expect((await world.run()).error?.hint).to.include('extraNoProxy: [169.254.169.254]');
  });

  it('asks for no Linux Node without Antrea, and for no metadata address on vSphere', async () => {
    const world = quickWorld(2);
    addLinuxNode('10.4.7.11')(world);
    runOn('vsphere://4237')(world);
    for (const { machine } of world.hosts) machine.services.delete('antrea-agent');
    expect((await world.run()).result).to.equal('changed');
  });

  it('goes on with a warning where the role does not show the Service', async () => {
    const world = quickWorld(1);
    world.cluster.authorize = ({ resource }) => resource !== 'services';
    const { result, warnings } = await world.run();
    expect(result).to.equal('changed');
    expect(warnings.join()).to.match(/Not checked: .*get services "kubernetes"/);
  });
});

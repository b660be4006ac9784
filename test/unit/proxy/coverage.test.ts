import { expect } from 'chai';
import { findCoverageGaps } from '../../../src/proxy/coverage.js';
import { World } from '../kubernetes/world.js';

const PROXY = 'http://proxy.example:3128';
const COVERED = '.svc,.cluster.local,10.0.0.0/16';

describe('what NO_PROXY misses in a cluster', () => {
  let world: World;
  beforeEach(() => void (world = new World(2)));

  async function gaps(more = '') {
    const variables = { HTTP_PROXY: PROXY, HTTPS_PROXY: PROXY, NO_PROXY: `${COVERED},${more}` };
    const nodes = await world.run(world.cluster.windowsNodes());
    return world.run(findCoverageGaps(variables, nodes, world.cluster));
  }

  for (const [clusterIP, range] of [
    ['172.20.0.1', '172.20.0.0/16'],
    ['fd00:10:96::1', 'fd00:10:96::/112'],
  ]) {
    it(`names the kubernetes Service's address ${clusterIP}`, async () => {
      const service = { metadata: { name: 'kubernetes' }, spec: { clusterIP } };
      world.admin('POST', '/api/v1/namespaces/default/services', service);
      expect((await gaps()).join()).to.include(`does not cover ${clusterIP},`);
      expect(await gaps(range)).to.eql([]);
    });
  }

  it('passes over that Service with a warning where the role does not let it look', async () => {
    world.sim.authorize = ({ resource }) => resource !== 'services';
    expect((await gaps()).join()).to.match(/^Not checked: .*get services "kubernetes"/);
  });

  for (const [providerID, address] of Object.entries({
    'aws:///eu-west-1a/i-0abc': '169.254.169.254',
    'azure:///subscriptions/a/virtualMachines/0': '169.254.169.254',
    'gce://project/zone/win-2': '169.254.169.254',
    'alicloud://region.i-1': '100.100.100.200',
  })) {
    it(`names the metadata address for ${providerID}`, async () => {
      world.admin('PATCH', '/api/v1/nodes/win-2', { spec: { providerID } });
      expect((await gaps()).join()).to.include(`does not cover ${address},`);
      expect(await gaps(`${address}/32`)).to.eql([]);
    });
  }

  it('asks for no metadata address on vSphere', async () => {
    world.admin('PATCH', '/api/v1/nodes/win-2', { spec: { providerID: 'vsphere://4237' } });
    expect(await gaps()).to.eql([]);
  });
});

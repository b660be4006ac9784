import { expect } from 'chai';
import { lift, statusOf, uninstallFrom } from './admin.js';
import { labels, quickWorld } from './scenes.js';
import { BAD, GOOD } from './settings.js';

const dialledAs = (addresses: string[], names = addresses) => ({
  inventory: { path: 'dns.yaml', hosts: ['win-1', 'win-2'], names, addresses },
});
const FULL_NAMES = ['win-1.corp.example', 'WIN-2.corp.example'];
const INVENTORIES = {
  'their full DNS names': dialledAs(FULL_NAMES),
  'their full DNS names, under other names': dialledAs(FULL_NAMES, ['first', 'second']),
  aliases: dialledAs(['a.corp.example', 'b.corp.example']),
};

for (const [how, options] of Object.entries(INVENTORIES)) {
  describe(`hosts that are dialled by ${how}`, () => {
    it('are done in status after a sync, or else status says that it cannot tell', async () => {
      const world = quickWorld(2);
      await world.run(options);
      const { hosts, warnings } = await statusOf(world, GOOD, options);
      if (how === 'aliases') expect(warnings.join()).to.match(/a\.corp\.example.*node key/);
      else expect([warnings, ...hosts.map(({ state }) => state)]).to.eql([[], 'done', 'done']);
    });

    it('lose their labels in an uninstall', async () => {
      const world = quickWorld(2);
      await world.run(options);
      const { warnings, hosts } = await uninstallFrom(world, options);
      expect([warnings, labels(world).filter(Boolean)]).to.deep.equal([[], []]);
      expect(hosts.map(({ node }) => node)).to.deep.equal(['win-1', 'win-2']);
    });

    it('are tried again after resume', async () => {
      const world = quickWorld(2);
      await world.run({ ...options, desired: BAD });
      await lift(world, options);
      expect((await world.run({ ...options, desired: BAD })).hosts[0].restarts).to.equal(2);
    });
  });
}

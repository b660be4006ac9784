import { expect } from 'chai';
import { CTR } from '../harness/fleet/names.js';
import type { SimPull } from '../harness/sim/host/pulls.js';
import { killedAt } from './faults.js';
import { expectHolding, expectNothingLeftBehind } from './invariants.js';
import { quickWorld, statuses, textOf } from './scenes.js';
import { NEWER, NO_PROXY_AT_ALL } from './settings.js';
import type { World } from './world.js';

type Answer = Awaited<ReturnType<SimPull>>;

const WORKS: Answer = { fetched: 'config', problem: null };
const NO_ROUTE: Answer = { fetched: 'nothing', problem: 'ctr: failed to do request: Forbidden\n' };
const NO_BLOB: Answer = {
  fetched: 'manifest',
  problem: 'INFO trying next host\nctr: Get "https://layers.example/b?signature=abc": Forbidden\n',
};
const PRIVATE: Answer = { fetched: 'nothing', problem: 'ctr: status code: 401 Unauthorized\n' };
const LIMITED: Answer = { fetched: 'nothing', problem: 'ctr: status: 429 Too Many Requests\n' };

/** Every host answers `before` while containerd has no proxy, and `after` once it has one. */
function worldWhere(before: Answer, after: Answer | (() => Answer), nodes = 2) {
  const world = quickWorld(nodes);
  const tried: string[] = [];
  for (const host of world.hosts) {
    host.pull = async (image, { HTTPS_PROXY }) => {
      tried.push(image);
      if (!HTTPS_PROXY) return before;
      return typeof after === 'function' ? after() : after;
    };
  }
  return Object.assign(world, { tried });
}

function listImages(world: World, ...names: string[]) {
  const images = names.map((name) => ({ names: [name] }));
  world.api('PATCH', '/api/v1/nodes/win-1/status', { status: { images } });
}

describe("the proof by containerd's own client", () => {
  for (const [what, before, after] of [
    ['the registry', WORKS, NO_ROUTE],
    ['the host of the layers', WORKS, NO_BLOB],
    ['a private registry', PRIVATE, NO_ROUTE],
  ] as const) {
    for (const killed of [false, true]) {
      it(`puts a node back that loses ${what}${killed ? ', in the next run too' : ''}`, async () => {
        const world = worldWhere(before, after);
        if (killed) await world.attempt(killedAt('wait', 'win-1'));
        const { hosts, error } = await world.run();
        expect(hosts[0]).to.containSubset({ restored: true, error: { code: 'pull-failed' } });
        expect(error?.message).to.match(/registry\.example\/.*Forbidden/);
        expect(error?.message).not.to.include('signature');
        expect(world.hostsThat('shutdown')).to.eql(['win-1', 'win-1']);
        await expectHolding(world, NO_PROXY_AT_ALL);
        expectNothingLeftBehind(world);
      });
    }
  }

  for (const [what, before, after, said] of [
    ['works', WORKS, WORKS, "Pull proved with containerd's client: registry.example."],
    ['begins to work', NO_ROUTE, WORKS, "Pull proved with containerd's client: registry.example."],
    ['never worked', NO_ROUTE, NO_ROUTE, 'Pull not tested'],
    ["meets the registry's rate limit", WORKS, LIMITED, 'Pull not tested'],
    ['never got a blob', NO_BLOB, NO_BLOB, 'got a manifest but no blob'],
    ['needs a login', PRIVATE, PRIVATE, 'was asked for a login'],
  ] as const) {
    it(`goes on, and says what it proved, where a pull ${what}`, async () => {
      const result = await worldWhere(before, after).run();
      expect(statuses(result)).to.eql(['changed', 'changed']);
      expect(textOf(result)).to.include(said);
    });
  }

  it('keeps a node cordoned that a rollback cuts off, until other settings mend it', async () => {
    const world = worldWhere(NO_ROUTE, WORKS);
    await world.run();
    const { hosts } = await world.run({ command: 'rollback' });
    expect(hosts.flatMap(({ error }) => error?.code ?? [])).to.eql(['pull-failed']);
    expect(world.cordoned()).to.have.length(1);
    expect(world.hostsThat('shutdown')).to.have.length(3);
    await world.run({ desired: NEWER });
    await expectHolding(world, NEWER);
    expect(world.cordoned()).to.eql([]);
  });

  it('rides out a bad moment of the registry', async () => {
    const answers = [NO_ROUTE, NO_ROUTE];
    const world = worldWhere(WORKS, () => answers.pop() ?? WORKS, 1);
    expect((await world.run()).hosts[0].pulls).to.containSubset([{ reached: 'config' }]);
  });

  it('starts no PowerShell of its own, and says so where there is no ctr.exe', async () => {
    const [withCtr, without] = [worldWhere(WORKS, WORKS, 1), worldWhere(WORKS, WORKS, 1)];
    await without.host('win-1').writeFile(CTR, null);
    await withCtr.run();
    expect(textOf(await without.run())).to.include('Pull not tested: no ctr.exe');
    expect(withCtr.hostsThat('powershell')).to.eql(without.hostsThat('powershell'));
    expect(withCtr.tried).to.have.length(2);
  });

  it('tries no registry that may go, and no metadata address', async () => {
    const world = worldWhere(WORKS, WORKS, 1);
    const { inventory } = world;
    const proxy = { ...inventory.proxy, ignoreRegistries: ['old.example'] };
    world.inventory = { ...inventory, proxy };
    listImages(world, 'old.example/app:1', '169.254.169.254/app:1', 'new.example/app:1');
    await world.run();
    expect([...new Set(world.tried)]).to.eql(['new.example/app:1']);
  });

  it('is not run by a check of a fleet in sync', async () => {
    const world = worldWhere(WORKS, WORKS);
    await world.run();
    world.tried.length = 0;
    expect((await world.run()).result).to.equal('in-sync');
    expect(world.tried).to.eql([]);
  });

  it("tries one of the Node's images from each of five registries at most, and no other text", async () => {
    const world = worldWhere(WORKS, WORKS, 1);
    const many = [1, 2, 3, 4, 5, 6].map((n) => `r${n}.example/app:1`);
    listImages(
      world,
      '-k a.example/x:1',
      'b.example/x" --user "y',
      `sha256:${'0'.repeat(64)}`,
      'nginx',
      ...many,
    );
    await world.run();
    expect([...new Set(world.tried)]).to.eql([
      'docker.io/library/nginx:latest',
      ...many.slice(0, 4),
    ]);
  });
});

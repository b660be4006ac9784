import { expect } from 'chai';
import type { Hooks } from '../../src/rollout/gates/hooks.js';
import { WproxyError } from '../../src/support/errors.js';
import { statusOf } from './admin.js';
import { killedAt } from './faults.js';
import { expectEachRestartedOnce, expectHolding } from './invariants.js';
import { largeWorld, quickWorld } from './scenes.js';
import { BAD, GOOD, NO_PROXY_AT_ALL } from './settings.js';

const afterNode = (run: Hooks['run']): Hooks => ({
  has: (name) => name === 'afterNode',
  check: async () => undefined,
  run,
});

describe('a wave of 25 that fails afterNode', () => {
  const world = largeWorld(27, { maxUnavailable: { count: 25 } });
  let waiting = 0;
  const hooks = afterNode(async (_, { host }) => {
    if (host === 'win-1') return null;
    waiting++;
    while (waiting < 25) await world.clock.sleep(1000);
    return 'It failed';
  });
  let wave: ReturnType<typeof world.start>;

  before(async () => {
    await world.run({ desired: BAD });
    wave = world.start({ hooks });
    await world.clock.run(wave.ended);
  });

  it('is put back, and blamed on the hook alone', async () => {
    const failed = wave.result!.hosts.filter(({ status }) => status === 'failed');
    expect(failed.map(({ error }) => error?.code)).to.eql(Array(25).fill('after-node-failed'));
    await expectHolding(world, NO_PROXY_AT_ALL, world.hosts.slice(1));
    for (const result of [wave.result!, await statusOf(world), await world.run({ hooks })]) {
      expect(JSON.stringify(result).match(/\S+ was NotReady before/g)).to.equal(null);
    }
  });

  it('is told once', () => {
    expect(wave.events.filter(({ type }) => type === 'halted')).to.have.length(1);
  });

  it("makes one halt, and leaves an older revision's", async () => {
    expect((await statusOf(world)).halts).to.have.length(2);
    for (const desired of [GOOD, BAD]) {
      expect((await world.run({ desired })).error?.code).to.equal('halted');
    }
  });
});

describe('a killed sync that is resumed where the hook is missing', () => {
  it('fails as hook-missing, and neither puts the node back nor halts', async () => {
    const world = quickWorld(2);
    const hooks = afterNode(async () => null);
    const missing: Hooks = {
      ...afterNode(async () => 'It could not be started'),
      check: () => Promise.reject(new WproxyError('hook-missing', 'No such file', 'Install it.')),
    };
    await world.attempt({ hooks, ...killedAt('wait', 'win-1') });
    expect((await world.run({ hooks: missing })).error?.code).to.equal('hook-missing');
    expect((await statusOf(world)).halts).to.deep.equal([]);

    expect((await world.run({ hooks })).result).to.equal('changed');
    await expectHolding(world, GOOD);
    expectEachRestartedOnce(world);
  });
});

import { expect } from 'chai';
import fc from 'fast-check';
import { createCluster } from '../../../src/kubernetes/cluster.js';
import type { HeldLock } from '../../../src/kubernetes/types.js';
import { acquire, hold, LEASE, LEASES } from '../../harness/support/cluster.js';
import { World, type Fault } from './world.js';

const OPTIONS = { namespace: 'kube-system', name: 'wproxy', durationMs: 30_000 };

describe('the Lease', () => {
  let world: World;
  beforeEach(() => (world = new World()));

  const take = () => world.run(hold(world.cluster, 'first'));
  const stored = () => world.admin('GET', LEASE);
  const annotate = (annotations: object) =>
    world.admin('PATCH', LEASE, { metadata: { annotations } });

  it('turns a contender away at the next renewal, even one of the same name', async () => {
    await take();
    expect(await world.run(acquire(world.client(), 'first'))).to.deep.equal({
      heldBy: { identity: 'first', since: '2030-01-07T12:00:00.000000Z' },
    });
    expect(world.clock.now()).to.be.within(5000, 5500);
  });

  it('shows life while its wall clock stands still', async () => {
    const { clock } = world;
    const frozen = {
      now: () => clock.now(),
      sleep: clock.sleep.bind(clock),
      date: () => new Date(0),
    };
    await world.run(hold(createCluster({ transport: world.sim.transport(), clock: frozen }), 'a'));
    expect(await world.run(acquire(world.cluster, 'b'))).to.have.property('heldBy');
  });

  for (const year of [1999, 2099]) {
    it(`takes over after the stored duration from a holder last seen in ${year}`, async () => {
      const renewTime = `${year}-01-01T00:00:00.000000Z`;
      const spec = { holderIdentity: 'dead', leaseDurationSeconds: 45, acquireTime: renewTime };
      world.admin('POST', LEASES, { metadata: { name: 'wproxy' }, spec: { ...spec, renewTime } });
      const taken = hold(world.cluster, 'next');
      await world.clock.advance(20_000);
      annotate({ 'team.example/note': 'an edit is no sign of life' });
      await world.run(taken);
      expect(world.clock.now()).to.equal(45_000);
      expect(stored().spec).to.include({ holderIdentity: 'next', leaseTransitions: 1 });
    });
  }

  it('goes to exactly one of several that start together', async () => {
    const runs = ['a', 'b', 'c'].map((name) => acquire(world.client(), name));
    const results = await world.run(Promise.all(runs));
    expect(results.filter((result) => 'held' in result)).to.have.length(1);
  });

  it('passes at once to a waiting contender on release', async () => {
    const held = await take();
    const next = hold(world.client(), 'next');
    await world.clock.advance(1000);
    await world.run(held.release());
    await world.run(next);
    expect(world.clock.now()).to.be.at.most(1500);
    expect(held.lost.aborted).to.equal(false);
    await world.refusal(held.confirm(), 'lock-lost');
  });

  it('stops waiting when told to', async () => {
    await take();
    const stop = new AbortController();
    const options = { signal: stop.signal, onWait: stop.abort.bind(stop) };
    const waiting = world.client().lease(OPTIONS).acquire('next', options);
    expect(await world.run(waiting).catch((reason) => reason)).to.include({ identity: 'first' });
  });

  it('recognises its own acquisition after a lost answer', async () => {
    world.failNext('PUT', 'lost');
    await take();
    expect(world.clock.now()).to.be.below(1000);
  });

  it('tells GitOps tools not to prune it', async () => {
    await take();
    expect(world.admin('GET', LEASE).metadata.annotations).to.include({
      'kustomize.toolkit.fluxcd.io/prune': 'disabled',
      'argocd.argoproj.io/sync-options': 'Prune=false',
    });
  });

  it('is created by name, and needs that right only while it is missing', async () => {
    world.sim.authorize = ({ verb }) => verb !== 'create';
    const { hint } = await world.refusal(acquire(world.cluster, 'first'), 'api-forbidden');
    expect(hint).to.include('create leases.coordination.k8s.io "wproxy"');
    world.sim.authorize = ({ name }) => name === 'wproxy';
    await world.run((await take()).release());
    world.sim.authorize = ({ verb }) => verb !== 'create';
    await take();
  });

  for (const fault of [500, 409, 'hang', 'lost'] as const) {
    it(`keeps notes in order and releases through a passing ${fault}`, async () => {
      const held = await take();
      world.failNext('PUT', fault, fault);
      const writes = [
        held.updateNotes(() => ({ a: '1' })),
        held.confirm(),
        held.updateNotes(() => ({ b: '2' })),
      ];
      await world.run(Promise.all([...writes, held.updateNotes(() => ({ a: null }))]));
      await world.clock.advance(120_000);
      expect(held.lost.aborted).to.equal(false);
      world.failNext('PUT', fault);
      await world.run(held.release());
      const state = await world.run(world.cluster.lease(OPTIONS).read());
      expect(state).to.deep.equal({ holder: null, notes: { b: '2' } });
    });
  }

  for (const fault of [500, 403, 'hang'] as const) {
    it(`is lost ten seconds before any takeover under a lasting ${fault}`, async () => {
      const held = await take();
      let lostAt = 0;
      held.lost.addEventListener('abort', () => (lostAt = world.clock.now()));
      world.intercept = () => fault;
      await world.run(hold(world.client(), 'next'));
      expect([lostAt, world.clock.now()]).to.deep.equal([20_000, 30_000]);
      await world.refusal(
        held.updateNotes(() => ({ a: '1' })),
        'lock-lost',
      );
      world.intercept = () => {};
      await world.run(held.release());
      expect(stored().spec.holderIdentity).to.equal('next');
    });
  }

  it('is lost to whoever overwrites it', async () => {
    const held = await take();
    world.admin('PATCH', LEASE, { spec: { holderIdentity: 'admin' } });
    const error = await world.refusal(held.confirm(), 'lock-lost');
    expect(error.message).to.include('admin holds it now');
    expect(held.lost.reason).to.equal(error);
  });

  it('stays held when the server refuses a note', async () => {
    const held = await take();
    await world.refusal(
      held.updateNotes(() => ({ big: 'x'.repeat(300_000) })),
      'api-error',
    );
    await world.run(held.confirm());
    expect(held.notes()).to.deep.equal({});
  });

  it('refuses a newer format by name', async () => {
    await world.run((await take()).release());
    annotate({ 'lock.wproxy/format': '3' });
    await world.refusal(acquire(world.cluster, 'next'), 'newer-format');
    const { message } = await world.refusal(world.cluster.lease(OPTIONS).read(), 'newer-format');
    expect(message).to.include('kube-system/wproxy has format 3');
  });

  it('never has two holders, whatever happens to the requests of one', async () => {
    const fault = fc.constantFrom<Fault | undefined>(500, 409, 'hang', 'hang', 'lost', undefined);
    const schedule = fc.array(fault, { minLength: 5, maxLength: 30 });
    let takeovers = 0;
    const property = fc.asyncProperty(schedule, fc.nat(30_000), async (faults, delay) => {
      world = new World(1);
      const first: HeldLock = await take();
      world.intercept = () => faults.shift();
      await world.clock.advance(delay);
      if (!('held' in (await world.run(acquire(world.client(), 'next'))))) return;
      takeovers++;
      expect(first.lost.aborted).to.equal(true);
    });
    await fc.assert(property, { seed: 7, numRuns: 100 });
    expect(takeovers).to.be.above(10);
  });
});

import { createHash } from 'node:crypto';
import { expect } from 'chai';
import { hashOf } from '../../src/plan/revision.js';
import type { RunRecord } from '../../src/results/history.js';
import { abandon } from '../../src/commands/resume/resume.js';
import { eraseHistory, HistoryWriter } from '../../src/state/history.js';
import { withLock } from '../../src/state/locking.js';
import { historyOf } from './admin.js';
import { shownRevision } from './admin.js';
import { expectHolding, expectSafe } from './invariants.js';
import type { Process, ProcessOptions } from './process.js';
import { BAD, GOOD, LOCK_MS, NEWER, PASSWORD } from './settings.js';
import { LEASE, World } from './world.js';

const ARCHIVE_FORBIDDEN: ProcessOptions = {
  onCall: ({ name }) =>
    name.includes('wproxy-history') ? { answer: 403, delivered: false } : undefined,
};
const KILLED_AT_RESTART: ProcessOptions = {
  onDelivered: ({ name }, process) => void (name === 'win-2 restart' && process.kill()),
};

const outcomesOf = ({ hosts }: RunRecord) => hosts.map(({ name, outcome }) => `${name} ${outcome}`);
const newsOf = ({ events }: Process) =>
  events.map(({ type }) => type).filter((type) => /^run-|^halted/.test(type));

function approve(world: World, revision: string) {
  world.inventory = { ...world.inventory, rollout: { ...world.inventory.rollout, revision } };
}

describe('the record of a run', () => {
  it('keeps what a service held on a node that was put back, as the error does', async () => {
    const world = new World(1);
    const HTTPS_PROXY = `http://gpo:${PASSWORD}@policy.example:8080`;
    await world.misbehave('win-1', { policyAtBoot: { HTTPS_PROXY, NO_PROXY: 'only.example' } });
    const { hosts } = await world.run();
    const [recorded] = (await historyOf(world)).runs;
    expect(hosts[0].restored).to.equal(true);
    for (const text of [hosts[0].error?.message, recorded.detail]) {
      expect(text)
        .to.include('kubelet held HTTPS_PROXY=http://gpo:***@policy.example:8080')
        .and.include('NO_PROXY with only.example and without ');
    }
  });

  it('has each change once, the times of each host, and no run that changed nothing', async () => {
    const world = new World(2);
    const { run } = await world.run();
    await world.run();
    const { runs } = await historyOf(world);
    expect(runs).to.have.length(1).and.to.containSubset([run]);
    expect(runs[0].changes.map(({ name }) => name))
      .to.include('HTTPS_PROXY')
      .and.have.length(4);
    expect(JSON.stringify(runs)).not.to.include(PASSWORD);
    const [first, second] = runs[0].hosts;
    expect(first).to.include({ name: 'win-1', outcome: 'changed', restarts: 1 });
    expect(Date.parse(first.endedAt!) - Date.parse(first.startedAt)).to.be.within(40_000, 90_000);
    expect(Date.parse(second.startedAt)).to.be.at.least(Date.parse(first.endedAt!));
  });

  it('is left by a killed run, whose turn is finished without an approval', async () => {
    const world = new World(3);
    await world.attempt(KILLED_AT_RESTART);
    expect((await historyOf(world)).runs[0].result).to.equal('running');
    await world.clock.run(world.clock.sleep(2 * LOCK_MS));

    approve(world, hashOf(GOOD));
    expect((await world.run({ desired: NEWER })).error?.code).to.equal('revision-not-approved');
    await expectHolding(world, GOOD, world.hosts.slice(0, 2));
    expect([world.restartedByWproxy(), world.cordoned()]).to.eql([['win-1', 'win-2'], []]);

    const [later, killed] = (await historyOf(world)).runs;
    expect(killed).to.include({ result: 'cut-short', endedAt: null });
    expect(outcomesOf(killed)).to.include.members(['win-1 changed', 'win-2 unfinished']);
    expect(later).to.deep.include({ revision: await shownRevision(world, GOOD), changes: [] });
    expect(outcomesOf(later)).to.eql(['win-2 changed']);
  });

  it('gives the reason for abandoning a turn, as does its Event', async () => {
    const world = new World(2);
    await world.attempt(KILLED_AT_RESTART);
    await world.clock.run(abandon({ ...world.start().run, reason: 'disk failed' }, 'win-2'));
    const [latest] = (await historyOf(world)).runs;
    expect(latest).to.include({ reason: 'disk failed', detail: 'Abandoned the turn of win-2' });
    const { items } = world.api('GET', '/api/v1/namespaces/default/events');
    const event = items.find(({ reason }: { reason: string }) => reason === 'ProxyAbandoned');
    expect(event.message).to.include('reason: disk failed');
  });

  it('tells of a halt once', async () => {
    const world = new World(2);
    await world.run({ desired: BAD });
    await world.run({ desired: BAD });
    expect(world.processes.map(newsOf)).to.eql([['run-started', 'halted', 'run-ended'], []]);
    const { runs } = await historyOf(world);
    expect(runs).to.have.length(1);
    expect(runs[0].hosts[0]).to.include({
      outcome: 'put-back',
      restarts: 2,
      code: 'node-not-ready',
    });
  });

  it('has nothing of runs that find a node stuck, which gets only an approved correction', async () => {
    const world = new World(2);
    await world.misbehave('win-1', { policyAtBoot: { HTTP_PROXY: 'http://bad.example:1' } });
    await world.run({ desired: BAD });
    expect(world.cordoned()).to.eql(['win-1']);
    await world.misbehave('win-1');
    const restarts = world.restartedByWproxy();

    approve(world, hashOf(BAD));
    await world.run();
    expect(world.restartedByWproxy()).to.eql(restarts);
    expect(newsOf(world.processes[1])).to.eql([]);

    approve(world, hashOf(GOOD));
    await world.run();
    await expectHolding(world, GOOD);
    expectSafe(world);
  });

  it('costs only a warning when the stored history is damaged', async () => {
    const world = new World(1);
    await world.run();
    const damaged = '{"version":1,"archived":false,"runs":"not gzip"}';
    world.api('PATCH', LEASE, { metadata: { annotations: { 'wproxy/history': damaged } } });
    const { result, warnings } = await world.run({ desired: NEWER });
    expect(result).to.equal('changed');
    expect(warnings.join()).to.match(/run was not fully recorded in the history.*damaged/);
  });
});

describe('the retention of the history', () => {
  const noise = (seed: string) => createHash('sha256').update(seed).digest();
  const timeAt = (seconds: number) => new Date(1_800_000_000_000 + seconds * 1000).toISOString();

  /** With names as a cloud gives them, and turns of 3 to 7 minutes. */
  function runOf(index: number, hostCount: number): RunRecord {
    const id = noise(`run ${index}`).toString('hex', 0, 4);
    let now = 0;
    const hosts = Array.from({ length: hostCount }, (_, host) => {
      const [a, b, c, seconds] = noise(`${index} ${host}`);
      const name = `ip-10-${a}-${b}-${c}.eu-west-1.compute.internal`;
      const times = { startedAt: timeAt(now), endedAt: timeAt((now += 180 + seconds)) };
      return { name, ...times, outcome: 'changed', restarts: 1, code: null } as const;
    });
    const by = `ops@jump (pid ${1000 + index}, run ${id})`;
    return {
      ...{ id, by, command: 'sync', reason: `CHG-${index}`, revision: id, result: 'changed' },
      ...{ startedAt: timeAt(0), endedAt: timeAt(now), changes: [], changeCount: 0 },
      hosts: [...new Map(hosts.map((host) => [host.name, host])).values()],
      hostCount,
    };
  }

  /** Stores each run in pieces, as a rollout does. */
  async function store(world: World, runs: RunRecord[], options?: ProcessOptions) {
    const { run } = world.start(options);
    const writer = new HistoryWriter(run.archive);
    for (const record of runs) {
      for (let at = 0; at < record.hosts.length; at += 900) {
        const piece = { ...record, hosts: record.hosts.slice(at, at + 900) };
        await world.clock.run(writer.store(run.lock, piece));
        expect(world.api('GET', LEASE).metadata.annotations['wproxy/history'].length).to.be.at.most(
          16_000,
        );
      }
    }
    return writer.warnings;
  }

  it('is 200 runs and the hosts of two rollouts to 5,000 nodes, until it is erased', async () => {
    const world = new World(1);
    const runs = Array.from({ length: 205 }, (_, index) => runOf(index, index < 201 ? 1 : 5000));
    expect(await store(world, runs)).to.eql([]);
    const kept = (await historyOf(world)).runs;
    expect(kept.map(({ id }) => id)).to.eql(
      runs
        .slice(5)
        .map(({ id }) => id)
        .reverse(),
    );
    expect(JSON.stringify(kept[0].hosts)).to.equal(JSON.stringify(runs[204].hosts));
    expect(kept[1].hosts.length).to.equal(runs[203].hosts.length);
    expect(kept.at(-1)).to.deep.include({ hosts: [], hostCount: 1 });
    expect((await historyOf(world, ARCHIVE_FORBIDDEN)).warnings.join()).to.include('archive');

    const { run } = world.start();
    await world.clock.run(withLock(run, (lock) => eraseHistory(lock, run.archive)));
    expect((await historyOf(world)).runs).to.eql([]);
  });

  it('is what fits on the lock, with the rights that were released', async () => {
    const world = new World(1);
    expect(await store(world, [runOf(0, 100)], ARCHIVE_FORBIDDEN)).to.eql([]);
    const large = runOf(1, 2000);
    expect((await store(world, [large], ARCHIVE_FORBIDDEN)).join()).to.include('history is full');
    const { runs, warnings } = await historyOf(world, ARCHIVE_FORBIDDEN);
    expect([runs.length, warnings]).to.eql([2, []]);
    expect(runs[0].hosts.slice(-500)).to.eql(large.hosts.slice(-500));
  });
});

import { expect } from 'chai';
import { combineDesired } from '../../src/plan/desired.js';
import { hashOf } from '../../src/plan/revision.js';
import type { Hooks } from '../../src/rollout/gates/hooks.js';
import { doctorOf, historyOf, lift, shownRevision, startHalt, statusOf } from './admin.js';
import { killedAt } from './faults.js';
import type { Tap } from './process.js';
import { quickWorld, setRollout } from './scenes.js';
import { BAD, GOOD, NEWER, NO_PROXY_AT_ALL } from './settings.js';

const OPEN_PROXY = { HTTP_PROXY: 'http://open.example:3128', HTTPS_PROXY: null, NO_PROXY: null };

/** With the plain hash and the other settings, anyone can test guesses at the password. */
describe('the revision of settings that hold a password', () => {
  it('is not shown as the plain hash in any report, Event, Node or hook', async () => {
    const world = quickWorld(2);
    const toHooks: unknown[] = [];
    const hooks: Hooks = {
      has: () => true,
      check: async () => undefined,
      run: async (_, subject) => (toHooks.push(subject), null),
    };
    const reports = [
      await world.run({ command: 'diff' }),
      await world.run({ hooks }),
      await world.run({ desired: BAD, hooks }),
      await world.run({ desired: BAD }),
      await doctorOf(world, BAD),
      await world.attempt({ desired: NEWER, ...killedAt('wait', 'win-2') }),
      await statusOf(world, NEWER),
      await world.run({ command: 'rollback', desired: NEWER }),
      await world.clock.run(startHalt(world)),
      await statusOf(world),
      await lift(world),
      await historyOf(world),
    ];
    const sent = world.processes.flatMap((process) => process.sent);
    const toCluster = sent.filter(({ path }) => !path.includes('/leases'));
    const shown = await shownRevision(world, GOOD);

    for (const [where, what] of Object.entries({ reports, toHooks, toCluster })) {
      const hashes = new Set(JSON.stringify(what).match(/\b[\da-f]{12}\b/g));
      expect([...hashes], where).to.include(shown);
      for (const desired of [GOOD, BAD, NEWER]) {
        expect([...hashes], where).not.to.include(hashOf(desired));
      }
    }
  });

  it('depends on the UID of kube-system, and on nothing else of the cluster', async () => {
    const world = quickWorld(1);
    const { uid } = world.api('GET', '/api/v1/namespaces/kube-system').metadata;
    const elsewhere: Tap = {
      exec: (_, deliver) => deliver(),
      async api(_, deliver) {
        const reply = await deliver();
        return { ...reply, body: reply.body.replace(uid, [...uid].reverse().join('')) };
      },
    };
    const { revision } = await world.run();
    expect(await shownRevision(quickWorld(2), GOOD)).to.equal(revision);
    expect(await shownRevision(world, GOOD, { tap: elsewhere })).not.to.equal(revision);
  });

  it('is approved as it is shown, and a refusal does not give the plain hash away', async () => {
    const world = quickWorld(1);
    const { revision } = await world.run({ command: 'diff' });
    setRollout(world, { revision: revision! });
    const refused = await world.run({ desired: NEWER });
    expect(refused.error?.code).to.equal('revision-not-approved');
    expect(JSON.stringify(refused)).not.to.include(hashOf(NEWER));
    expect((await world.run()).result).to.equal('changed');
  });

  it('is keyed too where the secret is a value of env', async () => {
    const env = [{ name: 'LICENCE', value: 'k-1', secret: true }];
    const desired = combineDesired({ env, serviceOverrides: 'report' }, NO_PROXY_AT_ALL.proxy);
    expect(await shownRevision(quickWorld(1), desired)).not.to.equal(hashOf(desired));
  });
});

describe('the revision of settings that hold no secret', () => {
  it('is the plain hash, as in earlier releases', async () => {
    const proxy = { ...GOOD.proxy, variables: OPEN_PROXY };
    const desired = combineDesired({ env: [], serviceOverrides: 'report' }, proxy);
    expect((await quickWorld(1).run({ desired })).revision).to.equal(hashOf(desired));
  });
});

import { expect } from 'chai';
import { statusOf } from './admin.js';
import { killedAfter } from './faults.js';
import { expectNothingLeftBehind } from './invariants.js';
import type { ProcessOptions } from './process.js';
import { during, quickly, quickWorld } from './scenes.js';
import { desiredFor, WITH_CA, WITH_OTHER_CA } from './settings.js';
import type { World } from './world.js';

const [{ thumbprint }] = WITH_CA.certificates;
const trustsCa = ({ machine }: World['hosts'][number]) => machine.certificates.has(thumbprint);

async function trusting(nodes: number) {
  const world = quickWorld(nodes, { restartOnCaChange: false, settleMs: 2000 });
  await world.run({ desired: WITH_CA });
  world.log.length = 0;
  return world;
}

/** Each Node is NotReady for as long as its host lacks the CA. */
function needingCa(world: World, options: ProcessOptions = {}): ProcessOptions {
  return {
    ...options,
    onDelivered(call, process) {
      for (const host of call.name.endsWith(' write') ? world.hosts : []) {
        void quickly(world, host.name, trustsCa(host) ? {} : { notReadyWhenHolding: '=' });
      }
      options.onDelivered?.(call, process);
    },
  };
}

describe('a change that needs no restart', () => {
  it('has a record on its Node during the write, and no cordon or drain', async () => {
    const world = await trusting(2);
    const pods = world.hosts.map(({ name }) => world.workloadsOn(name));
    let annotations = {};
    const { result } = await world.run({
      desired: WITH_OTHER_CA,
      ...during(
        'win-2 write',
        () => (annotations = { ...world.node('win-2').metadata.annotations }),
      ),
    });
    expect(result).to.equal('changed');
    expect(annotations).to.have.property('wproxy/turn');
    expect([world.hostsThat('cordon'), world.hostsThat('shutdown')]).to.deep.equal([[], []]);
    expect(world.hosts.map(({ name }) => world.workloadsOn(name))).to.deep.equal(pods);
    expectNothingLeftBehind(world);
  });

  it('is an open turn once its run is killed, which the next run finishes', async () => {
    const world = await trusting(2);
    await world.attempt({ desired: WITH_OTHER_CA, ...killedAfter('win-1 write') });
    const { turns } = await statusOf(world, WITH_OTHER_CA);
    expect(turns).to.containSubset([{ host: 'win-1', goal: 'sync', cordoned: false }]);

    expect((await world.run({ desired: WITH_OTHER_CA })).result).to.equal('changed');
    expect(world.hosts.filter(trustsCa)).to.have.length(0);
    expect(world.hostsThat('shutdown')).to.deep.equal([]);
    expectNothingLeftBehind(world);
  });

  it('is put back after a kill, also by a run whose --limit leaves the host out', async () => {
    const world = await trusting(2);
    const desired = WITH_OTHER_CA;
    await world.attempt(needingCa(world, { desired, ...killedAfter('win-1 write') }));
    const { result } = await world.run(needingCa(world, { desired, limit: ['win-2'] }));
    expect(result).to.equal('failed');
    expect(world.hosts.map(trustsCa)).to.deep.equal([true, true]);
    expectNothingLeftBehind(world);
  });

  it('is checked if the host needed a restart when the plan was made', async () => {
    const world = await trusting(1);
    const [host] = world.hosts;
    const desired = desiredFor('newer.example', [...WITH_OTHER_CA.certificates]);
    for (const { name, value } of desired.variables) await host.setMachineVariable(name, value);
    const confirm = async () => {
      await host.restart();
      await world.clock.sleep(2000);
      return true;
    };
    const { result, hosts } = await world.run(needingCa(world, { desired, confirm }));
    expect([result, hosts[0].restored, trustsCa(host)]).to.deep.equal(['failed', true, true]);
    expect((await world.run({ desired })).error?.code).to.equal('halted');
  });
});

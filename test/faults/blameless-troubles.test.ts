import { expect } from 'chai';
import { ownedBy, podObject, PODS, podStatus } from '../harness/support/workloads.js';
import { quickly, quickWorld } from './scenes.js';
import { WITH_CA } from './settings.js';
import type { World } from './world.js';

const PATIENT = { rebootTimeoutMs: 300_000 };

function runOn(world: World, nodeName: string) {
  world.api('POST', PODS, podObject('running', ownedBy(), { nodeName }));
  world.api('PATCH', `${PODS}/running/status`, podStatus('Running', true));
}

/** The pod has the same image as the one that runs. */
async function failToPullOn(world: World, nodeName: string) {
  const name = `failing-on-${nodeName}`;
  const containerStatuses = [{ name: 'app', state: { waiting: { reason: 'ImagePullBackOff' } } }];
  const startTime = world.clock.date().toISOString();
  // Or else the kubelet would start it.
  await quickly(world, nodeName, { podStartMs: 3_600_000 });
  await world.clock.advance(1000);
  world.api('POST', PODS, podObject(name, ownedBy(), { nodeName }));
  world.api('PATCH', `${PODS}/${name}/status`, {
    status: { phase: 'Pending', conditions: [], startTime, containerStatuses },
  });
  await quickly(world, nodeName);
}

describe('a pod on a changed node that cannot pull its image', () => {
  async function afterFirstTurn() {
    const world = quickWorld(3, PATIENT);
    await world.run({ maxRestarts: 1 });
    await failToPullOn(world, 'win-1');
    return world;
  }

  it('halts the rollout if the image runs on another Windows node', async () => {
    const world = await afterFirstTurn();
    runOn(world, 'win-3');
    expect((await world.run()).error?.code).to.equal('halted');
  });

  it('stops nothing if the image runs only on Linux', async () => {
    const world = await afterFirstTurn();
    runOn(world, 'linux-1');
    expect((await world.run()).result).to.equal('changed');
  });

  it('stops nothing if a node with the old settings could not pull it either', async () => {
    const world = await afterFirstTurn();
    await failToPullOn(world, 'win-2');
    runOn(world, 'win-3');
    expect((await world.run({ limit: ['win-1', 'win-2'] })).result).to.equal('changed');
  });

  it('stops nothing if it was there before a change that needed no restart', async () => {
    const world = quickWorld(2, { ...PATIENT, restartOnCaChange: false });
    await world.run();
    await failToPullOn(world, 'win-1');
    runOn(world, 'win-2');
    await world.clock.advance(300_000);
    expect((await world.run({ desired: WITH_CA })).result).to.equal('changed');
  });
});

describe('a changed node that someone else restarts', () => {
  it('may take longer than a minute to turn Ready in its new boot', async () => {
    const world = quickWorld(3, PATIENT);
    await world.run({ maxRestarts: 1 });
    await world.misbehave('win-1', { downtimeMs: 100_000, notReadyWhenHolding: '=' });
    world.strayReboot('win-1');
    await world.clock.advance(60_000);
    void world.clock.sleep(200_000).then(() => quickly(world, 'win-1'));
    expect((await world.run({ limit: ['win-2', 'win-3'] })).result).to.equal('changed');
  });
});

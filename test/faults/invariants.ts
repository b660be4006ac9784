/** Judged from the fleet's own log and state, never from what wproxy reports. */
import { expect } from 'chai';
import type { Desired } from '../../src/plan/desired.js';
import { PASSWORD } from './settings.js';
import { STRAY, type World } from './world.js';

/** What must hold at every moment, whatever went wrong. */
export function expectSafe(world: World, { cordonedByAdmin = [] as string[] } = {}) {
  const cordoned = new Set<string>();
  const down = new Set<string>();
  for (const { host, event, detail } of world.log) {
    if (event === 'cordon') cordoned.add(host);
    if (event === 'ready') down.delete(host);
    if (event === 'uncordon') {
      expect([...down], 'uncordoned before it was back').not.to.include(host);
      expect(cordonedByAdmin, "an admin's cordon was lifted").not.to.include(host);
      cordoned.delete(host);
    }
    if (event === 'shutdown' && detail !== STRAY) {
      expect([...cordoned], 'restarted without a cordon').to.include(host);
      expect([...down.add(host)], 'nodes down at once').to.deep.equal([host]);
    }
  }
  expect(world.crushedPods, 'pods on a node that went down').to.deep.equal([]);

  const told = world.processes.map(({ events, sent, result }) => [events, sent, result]);
  expect(JSON.stringify([told, world.log])).not.to.include(PASSWORD);
  const failures = world.processes.flatMap(({ result }) => [result, ...(result?.hosts ?? [])]);
  expect(failures.filter((each) => each?.error?.code === 'internal')).to.deep.equal([]);
}

export async function expectHolding(world: World, desired: Desired, hosts = world.hosts) {
  for (const host of hosts) {
    const stored = await host.machineVariables();
    for (const service of ['kubelet', 'containerd']) {
      const held = await host.serviceEnvironment(service);
      for (const { name, value } of desired.variables) {
        expect(held[name] ?? null, `${name} in ${service} on ${host.name}`).to.equal(value);
        expect(stored[name]?.value ?? null, `${name} on ${host.name}`).to.equal(value);
      }
    }
  }
}

export function expectNothingLeftBehind(world: World, { cordonedByAdmin = [] as string[] } = {}) {
  expect(world.cordoned(), 'cordoned').to.deep.equal(cordonedByAdmin);
  for (const { name } of world.hosts) {
    expect(world.node(name).metadata.annotations ?? {}, name).to.deep.equal({});
  }
}

export function expectEachRestartedOnce(world: World) {
  expect(world.restartedByWproxy()).to.have.members(world.hosts.map(({ name }) => name));
}

/** What the scenario tests share. */
import type { RolloutSettings } from '../../src/inventory/types.js';
import { render } from '../../src/report/render.js';
import { PLAIN } from '../../src/report/text.js';
import type { CommandResult } from '../../src/report/types.js';
import type { Misbehaviour } from '../harness/fleet/types.js';
import { BUDGETS } from '../harness/support/workloads.js';
import type { ProcessOptions } from './process.js';
import { World } from './world.js';

export const CLOSED_WINDOW = { days: [0], start: 0, end: 1, timeZone: 'UTC' };
export const UNCORDON = { spec: { unschedulable: false } };

/** With short waits, since each second of virtual time is polled through. */
export function quickWorld(nodes: number, rollout: Partial<RolloutSettings> = {}) {
  const world = new World(nodes, { rebootTimeoutMs: 10_000, settleMs: 0, ...rollout });
  for (const { name } of world.hosts) void quickly(world, name);
  return world;
}

/** With a disruption budget that lets a whole wave drain at once. */
export function largeWorld(nodes: number, rollout: Partial<RolloutSettings> = {}) {
  const world = quickWorld(nodes, rollout);
  world.api('PATCH', `${BUDGETS}/web`, { spec: { maxUnavailable: nodes } });
  return world;
}

export function quickly(world: World, name: string, how: Misbehaviour = {}) {
  return world.misbehave(name, { downtimeMs: 0, ...how });
}

export function setRollout(world: World, changes: Partial<RolloutSettings>) {
  world.inventory = { ...world.inventory, rollout: { ...world.inventory.rollout, ...changes } };
}

/** Does something as the `nth` call of this name, such as `win-1 write`, takes effect. */
export function during(name: string, action: () => unknown, nth = 1): ProcessOptions {
  let seen = 0;
  return { onDelivered: (call) => void (call.name === name && ++seen === nth && action()) };
}

/** The label `wproxy/revision` of each host's Node. */
export function labels(world: World): (string | undefined)[] {
  return world.hosts.map(({ name }) => world.node(name).metadata.labels['wproxy/revision']);
}

export function textOf(result: CommandResult) {
  return render(result, 'text', PLAIN);
}

export function statuses({ hosts }: { hosts: readonly { status: string }[] }) {
  return hosts.map(({ status }) => status);
}

// The variables of a Cluster API topology, and which of them apply to its Windows nodes.
import { isMapping } from '../../support/yaml/load.js';
import type { Field } from '../field.js';

const WINDOWS = /windows|\bwin(?![a-z])/i;
const LINUX = /linux|ubuntu|photon|rhel|flatcar/i;

/** A group of nodes. Its scopes are lists of variables, and the first that has a value wins. */
export interface Pool {
  readonly name: string;
  readonly scopes: readonly Field[];
}

/**
 * The pools that may hold the Windows nodes. A topology has no field for a pool's OS, so this
 * goes by its class, name, labels and annotations.
 */
export function windowsPools(topology: Field): Pool[] {
  const all = workerPools(topology);
  const windows = all.filter((pool) => WINDOWS.test(description(pool)));
  const pools = windows.length > 0 ? windows : all.filter((pool) => !LINUX.test(description(pool)));
  const shared = topology.get('variables');
  if (pools.length === 0) return [{ name: 'the cluster', scopes: [shared] }];
  return pools.map((pool) => ({
    name: pool.get('name').text().value,
    scopes: [overridesOf(pool), shared],
  }));
}

export function allScopes(topology: Field): Field[] {
  const groups = [topology.get('controlPlane'), ...workerPools(topology)];
  return [topology.get('variables'), ...groups.map(overridesOf)];
}

/**
 * The value at a path such as `network.vpc.cidr`. Undefined if this ClusterClass has no such path.
 */
export function variableAt(scope: Field, path: string): Field | undefined {
  const [name, ...keys] = path.split('.');
  const variable = scope.items().find((each) => each.get('name').text().value === name);
  const found = keys.reduce(
    (field, key) => (isMapping(field?.value) ? field.get(key) : undefined),
    variable?.get('value'),
  );
  return found?.absent ? undefined : found;
}

export function poolVariableAt({ scopes }: Pool, path: string): Field | undefined {
  return scopes.map((scope) => variableAt(scope, path)).find(Boolean);
}

function workerPools(topology: Field): Field[] {
  const workers = topology.get('workers');
  return ['machineDeployments', 'machinePools'].flatMap((kind) => workers.get(kind).items());
}

function overridesOf(group: Field): Field {
  return group.get('variables').get('overrides');
}

function description(pool: Field): string {
  return JSON.stringify(['class', 'name', 'metadata'].map((key) => pool.get(key).value));
}

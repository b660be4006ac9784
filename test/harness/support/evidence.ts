/** What a fleet itself shows of the runs made against it. */
import { expect } from 'chai';
import type { Fleet, FleetLogEntry } from '../fleet/types.js';
import { eventually, waitFor } from '../fleet/wait.js';
import type { Json } from '../sim/cluster/resources.js';
import { admin, LEASES } from './cluster.js';

export const LEDGER = 'C:\\Windows\\wproxy\\ledger.json';
export const HOSTS = ['win-1', 'win-2', 'win-3'];

const PROXY_NAMES = ['HTTP_PROXY', 'HTTPS_PROXY', 'NO_PROXY'];
const DISRUPTIONS = ['cordon', 'shutdown', 'ready', 'uncordon'] as const;

export async function countOf(fleet: Fleet, event: FleetLogEntry['event']): Promise<number> {
  return (await fleet.log()).filter((entry) => entry.event === event).length;
}

/** The host is as in a new fleet, and no node was cordoned or restarted. */
export async function expectUntouched(fleet: Fleet, name: string): Promise<void> {
  const host = fleet.host(name);
  expect(await host.machineVariables()).not.to.have.any.keys(
    'HTTP_PROXY',
    'HTTPS_PROXY',
    'NO_PROXY',
  );
  expect(await host.readFile(LEDGER)).to.equal(null);
  expect(await host.shutdownScripts()).to.eql([]);
  expect([await countOf(fleet, 'cordon'), await countOf(fleet, 'shutdown')]).to.eql([0, 0]);
}

/** Entries of the fleet's log, in order, as "win-1 cordon". */
export async function logOf(fleet: Fleet, ...events: FleetLogEntry['event'][]) {
  const entries = (await fleet.log()).filter(({ event }) => events.includes(event));
  return entries.map(({ host, event }) => `${host} ${event}`);
}

/** The lab learns of a cordon through a watch, so the last entry may trail the run. */
export async function expectDisruptions(fleet: Fleet, expected: string[]): Promise<void> {
  const read = () => logOf(fleet, ...DISRUPTIONS);
  await eventually(async () => (await read()).length >= expected.length, 10_000);
  expect(await read()).to.deep.equal(expected);
}

/** What an orderly turn leaves in the log. */
export function turnOf(host: string): string[] {
  return DISRUPTIONS.map((event) => `${host} ${event}`);
}

export function waitForLog(fleet: Fleet, host: string, event: FleetLogEntry['event']) {
  const entry = `${host} ${event}`;
  return waitFor(entry, async () => (await logOf(fleet, event)).includes(entry));
}

/** Those of these variables that the registry has, under any letter case. */
export async function stored(fleet: Fleet, host: string, names = PROXY_NAMES) {
  const variables = Object.entries(await fleet.host(host).machineVariables());
  return pick(
    variables.map(([name, { value }]) => [name, value]),
    names,
  );
}

/** The registry, kubelet and containerd all have exactly `values` for these names. */
export async function expectHeld(fleet: Fleet, host: string, values: object, names = PROXY_NAMES) {
  expect(await stored(fleet, host, names), `the registry of ${host}`).to.deep.equal(values);
  for (const service of ['kubelet', 'containerd']) {
    const environment = Object.entries(await fleet.host(host).serviceEnvironment(service));
    expect(pick(environment, names), `${service} on ${host}`).to.deep.equal(values);
  }
}

export function nodeOf(fleet: Fleet, name: string): Promise<Json> {
  return admin(fleet, 'GET', `/api/v1/nodes/${name}`);
}

/** No cordon, no annotation of a turn, and nobody holds the lock. */
export async function expectNothingLeft(fleet: Fleet): Promise<void> {
  for (const { metadata, spec } of await listOf(fleet, '/api/v1/nodes')) {
    const marks = Object.keys(metadata.annotations ?? {});
    expect(marks.filter((key) => /wproxy|autoscaler/.test(key))).to.deep.equal([]);
    expect(spec.unschedulable ?? false, `${metadata.name} is cordoned`).to.equal(false);
  }
  expect(await lockHolder(fleet)).to.equal(null);
}

export async function lockHolder(fleet: Fleet): Promise<string | null> {
  return (await leaseOf(fleet))?.spec?.holderIdentity || null;
}

export async function leaseOf(fleet: Fleet): Promise<Json | undefined> {
  return (await listOf(fleet, LEASES)).find(({ metadata }) => metadata.name === 'wproxy');
}

/** wproxy's Events, oldest first. */
export async function eventsOf(fleet: Fleet): Promise<Json[]> {
  return (await listOf(fleet, '/api/v1/namespaces/default/events'))
    .filter(({ source }) => source?.component === 'wproxy')
    .sort((a, b) => a.metadata.name.localeCompare(b.metadata.name));
}

/** All that wproxy leaves for others to read: in the cluster, and on the hosts' command lines. */
export async function tracesIn(fleet: Fleet): Promise<string> {
  const commands = (await fleet.log()).flatMap(({ detail }) => detail ?? []);
  const decoded = commands
    .flatMap((command) => command.match(/[\w+/]{40,}=*/g) ?? [])
    .map((base64) => Buffer.from(base64, 'base64').toString('utf16le'));
  const nodes = await listOf(fleet, '/api/v1/nodes');
  return JSON.stringify([commands, decoded, nodes, await leaseOf(fleet), await eventsOf(fleet)]);
}

async function listOf(fleet: Fleet, path: string): Promise<Json[]> {
  return (await admin(fleet, 'GET', path)).items;
}

function pick(entries: string[][], names: string[]): Record<string, string> {
  return Object.fromEntries(entries.filter(([name = '']) => names.includes(name.toUpperCase())));
}

/** What a fleet itself shows of the runs made against it. */
import { expect } from 'chai';
import type { Fleet, FleetLogEntry } from '../fleet/types.js';

export const LEDGER = 'C:\\Windows\\wproxy\\ledger.json';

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

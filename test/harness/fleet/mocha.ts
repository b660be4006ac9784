import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { connectFleet, START_TIMEOUT_MS, upFleet } from './client.js';
import type { Fleet, FleetKind } from './types.js';

const NODES = 3;
const TEST_TIMEOUT_MS = { sim: 180_000, lab: 600_000 };

let kind: FleetKind = 'sim';
let starting: Promise<Fleet> | undefined;

export function selectFleet(selected: FleetKind): void {
  kind = selected;
}

/**
 * Gives the enclosing describe() the one fleet that this mocha process shares, as new before each
 * test or, with `reset: 'once'`, before the first.
 */
export function useFleet({ reset = 'each' }: { reset?: 'each' | 'once' } = {}): () => Fleet {
  let fleet: Fleet | undefined;

  before('start the fleet', async function () {
    this.timeout(START_TIMEOUT_MS);
    const suite = this.runnable().parent as Mocha.Suite;
    fleet = await (starting ??= start(rootOf(suite)));
    extendTimeouts(suite, TEST_TIMEOUT_MS[fleet.kind]);
    if (reset === 'once') await fleet.reset();
  });

  if (reset === 'each') beforeEach('reset the fleet', () => current().reset());

  function current(): Fleet {
    if (!fleet) throw new Error('The fleet is only there inside tests and hooks.');
    return fleet;
  }

  return current;
}

async function start(root: Mocha.Suite): Promise<Fleet> {
  const attachTo = process.env.WPROXY_FLEET_DIR;
  if (attachTo) return connectFleet(attachTo);
  const dir = await mkdtemp(join(tmpdir(), 'wproxy-fleet-'));
  const fleet = await upFleet(kind, dir, NODES, { temporary: true });
  // With --parallel, root hooks run after each file. There the fleet ends with the worker's process.
  if (process.env.MOCHA_WORKER_ID !== undefined) return fleet;
  root.afterAll('stop the fleet', async function () {
    this.timeout(TEST_TIMEOUT_MS[kind]);
    await fleet.stop();
    await rm(dir, { recursive: true, force: true, maxRetries: 3 });
  });
  return fleet;
}

function rootOf(suite: Mocha.Suite): Mocha.Suite {
  return suite.parent ? rootOf(suite.parent) : suite;
}

/** Tests and hooks copy their suite's limit when declared, so each needs its own raised. */
function extendTimeouts(suite: Mocha.Suite, ms: number): void {
  const hooks: Mocha.Hook[] = ['beforeAll', 'beforeEach', 'afterEach', 'afterAll'].flatMap((name) =>
    Reflect.get(suite, `_${name}`),
  );
  for (const runnable of [...suite.tests, ...hooks]) {
    if (runnable.timeout() !== 0 && runnable.timeout() < ms) runnable.timeout(ms);
  }
  for (const child of suite.suites) extendTimeouts(child, ms);
}

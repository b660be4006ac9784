/** `npm run bench [-- ROW…]`. Exits 1 if a target is missed. docs/dev/performance.md has the method. */
import { loadavg } from 'node:os';
import { Fleets } from './fleets.js';
import { againstAnsible, againstFloor, footprint } from './rows/check.js';
import { waitingDrain } from './rows/drain.js';
import { silentRegistries } from './rows/preflight.js';
import { bytesOfTurn, inWaves } from './rows/rollout.js';
import { apiRequests, largeFleet, silentNodes } from './rows/scale.js';
import { startUp } from './rows/start-up.js';
import { noticingReady, turnOverhead } from './rows/turn.js';
import { watchGrowth } from './rows/watch.js';
import { describeHardware, renderTable, type Row } from './table.js';

/** Those that share a fleet stand together. */
const BENCHMARKS: Record<string, (fleets: Fleets) => Promise<Row[]>> = {
  'start-up': startUp,
  floor: againstFloor,
  ansible: againstAnsible,
  footprint,
  ready: noticingReady,
  turn: turnOverhead,
  drain: waitingDrain,
  preflight: silentRegistries,
  requests: apiRequests,
  scale: largeFleet,
  silent: silentNodes,
  bytes: bytesOfTurn,
  waves: inWaves,
  watch: watchGrowth,
};

const names = Object.keys(BENCHMARKS);
const asked = process.argv.slice(2);
const unknown = asked.find((name) => !names.includes(name));
if (unknown !== undefined) {
  console.error(`There is no row "${unknown}". Choose from: ${names.join(', ')}`);
  process.exit(1);
}

const [load] = loadavg();
const fleets = new Fleets();
const rows: Row[] = [];
try {
  for (const name of names.filter((name) => asked.length === 0 || asked.includes(name))) {
    console.error(`Measuring ${name}`);
    const measured = await BENCHMARKS[name](fleets).catch((error) => [failed(name, error)]);
    for (const { figure } of measured) console.error(`  ${figure}`);
    rows.push(...measured);
  }
} finally {
  await fleets.stop();
}
console.log(
  `${renderTable(rows)}\n\n${describeHardware()}. Load at the start: ${load.toFixed(2)}.`,
);
const missed = rows.filter(({ met }) => !met);
for (const { work } of missed) console.error(`Off its target: ${work}`);
process.exitCode = missed.length === 0 ? 0 : 1;

function failed(name: string, error: unknown): Row {
  console.error(error);
  return { work: name, figure: 'failed: see above', target: '', met: false };
}

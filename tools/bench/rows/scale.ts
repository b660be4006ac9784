/** `wproxy diff` on simulated fleets, which run in processes of their own. */
import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { callFleet } from '../../../test/harness/fleet/client.js';
import { installSystemPackages } from '../../../test/harness/lab/install.js';
import { diffInSync, isVerified, namesOf, wproxy } from '../commands.js';
import type { Fleets, SizedFleet } from '../fleets.js';
import { compare } from '../measure.js';
import { describeComparison, duration, type Row } from '../table.js';

const GNU_TIME = '/usr/bin/time';
const DEFAULT_CONNECT_TIMEOUT_MS = 20_000;

/** Both the soft and the hard limit, since Node raises the one to the other. */
const FEW_FILES = ['sh', '-c', 'ulimit -n 256 && exec "$@"', 'sh'];

export async function apiRequests(fleets: Fleets): Promise<Row[]> {
  const small = await requestsOfDiff(await fleets.simulated(100));
  const large = await requestsOfDiff(await fleets.simulated(1000));
  const pages = large.filter(({ path }) => /[?&]continue=/.test(path)).length;
  const writes = [...small, ...large].filter(({ method }) => method !== 'GET').length;
  return [
    {
      work: 'API requests of `diff` for a fleet in sync',
      figure: `${small.length} for 100 nodes, ${large.length} for 1,000 (${pages} for paging), ${writes} writes`,
      target: 'no growth but paging',
      met: large.length - pages <= small.length && writes === 0,
    },
  ];
}

export async function largeFleet(fleets: Fleets): Promise<Row[]> {
  await installSystemPackages({ time: GNU_TIME });
  const [small, large] = await Promise.all([fleets.simulated(500), fleets.simulated(5000)]);
  let peakMb = 0;
  async function diff(fleet: SizedFleet) {
    const report = join(fleet.dir, 'peak-kib');
    const run = await diffInSync(fleet, {
      wrapper: [...FEW_FILES, GNU_TIME, '-f', '%M', '-o', report],
    });
    peakMb = Math.max(peakMb, (Number(await readFile(report, 'utf8')) * 1024) / 1e6);
    return run;
  }
  const times = await compare(
    3,
    () => diff(large),
    () => diff(small),
  );
  return [
    {
      work: '`diff` on 5,000 simulated nodes against 500, within 256 open files',
      figure: describeComparison(times),
      target: 'at most 11×',
      met: times.ratio <= 11,
    },
    {
      work: 'Its peak memory',
      figure: `**${Math.round(peakMb)} MB**, the highest of those runs`,
      target: 'under 300 MB',
      met: peakMb < 300,
    },
  ];
}

export async function silentNodes(fleets: Fleets): Promise<Row[]> {
  const fleet = await fleets.simulated(1000);
  const times = await compare(
    3,
    () => diffWithEveryTenthSilent(fleet),
    () => diffInSync(fleet, { wrapper: FEW_FILES }),
  );
  const timeOuts = (times.subjectMs - times.baselineMs) / DEFAULT_CONNECT_TIMEOUT_MS;
  const both = `${duration(times.subjectMs)} against ${duration(times.baselineMs)}`;
  return [
    {
      work: '`diff` on 1,000 simulated nodes of which 100 never answer, each of them reported',
      figure: `**${timeOuts.toFixed(2)} time-outs** more: ${both} (${times.pairs} pairs)`,
      target: 'in parallel: under 2',
      met: timeOuts < 2,
    },
  ];
}

async function requestsOfDiff(fleet: SizedFleet) {
  const requests = () => callFleet<{ method: string; path: string }[]>(fleet.dir, 'apiRequests');
  const earlier = (await requests()).length;
  await diffInSync(fleet);
  return (await requests()).slice(earlier);
}

async function diffWithEveryTenthSilent(fleet: SizedFleet) {
  const silent = fleet.hosts.filter((name) => name.endsWith('0'));
  for (const name of silent) await fleet.host(name).misbehave({ sshSilent: true });
  const run = await wproxy(['diff'], { dir: fleet.dir, exitCode: 1 }, FEW_FILES);
  for (const name of silent) await fleet.host(name).misbehave({});

  const unreachable = namesOf(run.result, ({ error }) => error?.code === 'ssh-unreachable');
  assert.deepEqual(unreachable, silent);
  assert.equal(namesOf(run.result, isVerified).length, fleet.hosts.length - silent.length);
  return run;
}

/** A node's turn in the lab. */
import type { Fleets } from '../fleets.js';
import { median, summarise } from '../measure.js';
import { describeComparison, duration, type Row } from '../table.js';

export async function noticingReady(fleets: Fleets): Promise<Row[]> {
  const delays = (await fleets.lab()).turns.map(({ noticeMs }) => noticeMs);
  const longest = Math.max(...delays);
  return [
    {
      work: 'From a restarted Node being Ready to wproxy noticing',
      figure: `**${duration(median(delays))}** (${delays.length} turns, at most ${duration(longest)})`,
      target: 'at most 2 s',
      met: longest <= 2000,
    },
  ];
}

export async function turnOverhead(fleets: Fleets): Promise<Row[]> {
  const { turns } = await fleets.lab();
  const times = summarise(turns.map(({ addedMs, floorMs }) => [addedMs, floorMs]));
  for (const part of Object.keys(turns[0].parts)) {
    console.error(`  ${part}: ${duration(median(turns.map(({ parts }) => parts[part])))}`);
  }
  return [
    {
      work: "Time added to a node's turn, less Windows' countdown, against the one-node floor",
      figure: describeComparison(times),
      target: 'at most 5×',
      met: times.ratio <= 5,
    },
  ];
}

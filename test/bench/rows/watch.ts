/** `wproxy watch` over many cycles. */
import type { Fleets } from '../fleets.js';
import type { Row } from '../table.js';
import { soakWatch, type SoakSample } from '../watch-soak.js';

/** Compiled code and caches still grow a little after the early sample. */
const ALLOWED_HEAP_GROWTH = 2e6;

export async function watchGrowth(fleets: Fleets): Promise<Row[]> {
  await fleets.stop();
  const { early, late } = await soakWatch();
  const describe = ({ heapBytes, sockets }: SoakSample) =>
    `${(heapBytes / 1e6).toFixed(1)} MB and ${sockets} sockets`;
  return [
    {
      work: `Heap and sockets of \`watch\` after ${late.cycle} cycles, against ${early.cycle}`,
      figure: `${describe(late)} against ${describe(early)}`,
      target: 'under 2 MB more, no more sockets',
      met: late.heapBytes - early.heapBytes < ALLOWED_HEAP_GROWTH && late.sockets <= early.sockets,
    },
  ];
}

/** `wproxy watch` over many cycles. */
import type { Fleets } from '../fleets.js';
import type { Row } from '../table.js';
import { soakWatch, type SoakSample } from '../watch-soak.js';

/** Over the second half of the run, when V8 has met every path. */
const ALLOWED_GROWTH_BYTES = 500_000;

export async function watchGrowth(fleets: Fleets): Promise<Row[]> {
  await fleets.stop();
  const samples = await soakWatch();
  const [, middle, last] = samples;
  const each = (value: (sample: SoakSample) => unknown) => samples.map(value).join(', ');
  const megabytes = (bytes: number) => (bytes / 1e6).toFixed(1);
  return [
    {
      work: `\`watch\` after ${each(({ cycle }) => cycle)} cycles`,
      figure: [
        `data ${each(({ dataBytes }) => megabytes(dataBytes))} MB`,
        `compiled code ${each(({ codeBytes }) => megabytes(codeBytes))} MB`,
        `sockets ${each(({ sockets }) => sockets)}`,
      ].join('; '),
      target: 'second half: under 0.5 MB more data, no more sockets',
      met:
        last.dataBytes - middle.dataBytes < ALLOWED_GROWTH_BYTES && last.sockets <= middle.sockets,
    },
  ];
}

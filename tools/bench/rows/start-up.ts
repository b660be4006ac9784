/** Commands that dial nothing. */
import assert from 'node:assert/strict';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { WPROXY } from '../commands.js';
import { compare, timed } from '../measure.js';
import { describeComparison, type Row } from '../table.js';

const INVENTORY = `
proxy:
  httpProxy: http://proxy.example:3128
  httpsProxy: http://proxy.example:3128
  noProxy: [.svc, .cluster.local, 10.0.0.0/8]
ssh:
  user: Administrator
hosts: [win-1.example, win-2.example, win-3.example]
`;

export async function startUp(): Promise<Row[]> {
  const dir = await mkdtemp(join(tmpdir(), 'wproxy-bench-'));
  try {
    await writeFile(join(dir, 'inventory.yaml'), INVENTORY);
    return [await measure(dir, '--help', /Usage: wproxy/), await measure(dir, 'config', /win-3/)];
  } finally {
    await rm(dir, { recursive: true });
  }
}

async function measure(dir: string, argument: string, output: RegExp): Promise<Row> {
  async function run(env?: NodeJS.ProcessEnv) {
    const ended = await timed([...WPROXY, argument], { dir, env });
    assert.match(ended.stdout, output);
    return ended;
  }
  const { progress } = await run({ NODE_DEBUG: 'esm,module' });
  const loads = (path: string) => progress.some(({ line }) => line.includes(path));
  assert.ok(loads('dist/cli/main.'), 'NODE_DEBUG names the modules that load');
  const loadsClient = ['-proxy-agent/', 'node_modules/system-ca'].some(loads);

  const times = await compare(31, run, () => timed([process.execPath, '-e', '0'], { dir }));
  return {
    work: `\`wproxy ${argument}\`, against \`node -e 0\``,
    figure: `${describeComparison(times)}; Kubernetes libraries ${loadsClient ? '' : 'not '}loaded`,
    target: 'at most 5×, not loaded',
    met: times.ratio <= 5 && !loadsClient,
  };
}

/** A real Go program on a node: a judge of the way out that shares no code with wproxy. */
import { createHash } from 'node:crypto';
import { mkdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { cached, GO } from './install.js';
import { resolverOf } from './names.js';
import { run } from './processes.js';
import type { Wine } from './wine.js';

const PROGRAM = 'C:\\lab\\fetch.exe';
const BUILD_TIMEOUT_MS = 10 * 60_000;

/** Returns the program's path in the cache. */
export async function buildGoClient(name: 'fetch' | 'ctr'): Promise<string> {
  const source = fileURLToPath(new URL(`${name}.go`, import.meta.url));
  const digest = createHash('sha256').update(await readFile(source));
  const folder = await cached(`go-client-${digest.digest('hex').slice(0, 12)}`, async (cwd) => {
    const GOCACHE = join(cwd, 'objects');
    await mkdir(GOCACHE, { recursive: true });
    const env = { GOOS: 'windows', GOPROXY: 'off', GOCACHE, HOME: cwd };
    await run(GO, ['build', '-o', `${name}.exe`, source], { cwd, env, timeout: BUILD_TIMEOUT_MS });
    await rm(GOCACHE, { recursive: true });
  });
  return join(folder, `${name}.exe`);
}

export async function goFetch(
  { dir, wine, goClient }: { dir: string; wine: Wine; goClient: string },
  service: string,
  url: string,
): Promise<string> {
  await wine.writeFile(PROGRAM, await readFile(goClient));
  const output = await wine.run(
    [PROGRAM, `C:\\lab\\environment\\${service}`, url],
    resolverOf(dir),
  );
  // Wine may have had its own say before that.
  return output.trim().replace(/^[^]*\n/, '');
}

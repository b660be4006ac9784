/** wproxy as an admin has it on Windows: installed on drive C:, and run by Windows' node.exe. */
import { existsSync } from 'node:fs';
import { cp, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { installWindowsNode, withInstallLock } from './install.js';
import type { Wine } from './wine.js';

const ROOT = fileURLToPath(new URL('../../..', import.meta.url));
const NODE = 'C:\\Program Files\\nodejs\\node.exe';
const PACKAGE = 'C:\\Program Files\\nodejs\\node_modules\\wproxy';
const [BATCH, STDOUT, STDERR] = ['run.cmd', 'stdout', 'stderr'].map((name) => `C:\\lab\\${name}`);

export interface Shell {
  readonly cwd: string;
  readonly env: Record<string, string>;
}

export async function installWproxy(wine: Wine): Promise<void> {
  await cp(await withInstallLock(installWindowsNode), wine.path(NODE));
  for (const path of ['package.json', 'bin', 'dist', 'scripts', ...(await dependencies())]) {
    await cp(join(ROOT, path), join(wine.path(PACKAGE), path), { recursive: true });
  }
}

/** Through a batch file, because node.exe cannot use the Unix descriptors that Wine passes on. */
export async function runWproxy(wine: Wine, { cwd, env }: Shell, commandLine: string) {
  const lines = [
    ...Object.entries(env).map(([name, value]) => `set "${name}=${value}"`),
    `cd /d "${cwd}"`,
    `"${NODE}" "${PACKAGE}\\bin\\wproxy.js" ${commandLine} >${STDOUT} 2>${STDERR} <NUL`,
    'exit %ERRORLEVEL%',
  ];
  await wine.writeFile(BATCH, lines.map((line) => `@${line}\r\n`).join(''));
  for (const path of [STDOUT, STDERR]) await wine.writeFile(path, '');
  const { code } = await wine.attempt(['cmd.exe', '/c', BATCH]);
  if (code === null) throw new Error(`wproxy ${commandLine} was killed or timed out`);
  const read = (path: string) => readFile(wine.path(path), 'utf8');
  return { code, stdout: await read(STDOUT), stderr: await read(STDERR) };
}

/** The folders in node_modules that an install brings along. */
async function dependencies(): Promise<string[]> {
  const lock = await readFile(join(ROOT, 'package-lock.json'), 'utf8');
  const { packages } = JSON.parse(lock) as { packages: Record<string, { dev?: boolean }> };
  return Object.keys(packages).filter(
    (path) => path !== '' && !packages[path].dev && existsSync(join(ROOT, path)),
  );
}

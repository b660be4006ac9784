/** Builds the Wine prefix from which every node is cloned. */
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { cp, mkdir, unlink, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { cached, COMPILER, installPowerShell, WINE } from './install.js';
import { run } from './processes.js';
import { ENVIRONMENT_KEY, SERVICES_KEY, writeRegistry } from './registry.js';
import { Wine } from './wine.js';

export const POWERSHELL = 'C:\\Windows\\System32\\WindowsPowerShell\\v1.0\\powershell.exe';
export const SHELL = 'C:\\lab\\shell.exe';
export const DESKTOP = 'C:\\lab\\desktop.exe';
export const SLEEPER = 'C:\\lab\\sleeper.exe';
export const NSSM = 'C:\\k\\nssm.exe';
export const KUBELET_KUBECONFIG = 'C:\\k\\kubeconfig';

const KUBELET = 'C:\\k\\kubelet.exe';
const CONTAINERD = 'C:\\Program Files\\containerd\\containerd.exe';
const ANTREA_AGENT = 'C:\\k\\antrea\\bin\\antrea-agent.exe';
const SOURCES = fileURLToPath(new URL('programs', import.meta.url));

/** Where each C program goes. Those of the `windows` subsystem get no console. */
const PROGRAMS = [
  { source: 'shell.c', subsystem: 'console', paths: [SHELL] },
  { source: 'powershell.c', subsystem: 'console', paths: [POWERSHELL] },
  { source: 'shutdown.c', subsystem: 'console', paths: ['C:\\Windows\\System32\\shutdown.exe'] },
  { source: 'desktop.c', subsystem: 'windows', paths: [DESKTOP] },
  { source: 'nssm.c', subsystem: 'windows', paths: [NSSM] },
  {
    source: 'sleeper.c',
    subsystem: 'windows',
    paths: [SLEEPER, KUBELET, CONTAINERD, ANTREA_AGENT],
  },
];

/** Returns the image's folder. `dir` is the fleet on whose behalf processes are started. */
export async function buildNodeImage(dir: string): Promise<string> {
  const powerShell = await installPowerShell();
  const versions = [await run(WINE, ['--version']), basename(dirname(powerShell))];
  const ownSource = readFileSync(fileURLToPath(import.meta.url));
  const base = await cached(`windows-${digest([...versions, ownSource])}`, (folder) =>
    installWindows(dir, new Wine(folder), powerShell),
  );
  const sources = readdirSync(SOURCES).map((name) => join(SOURCES, name));
  const recipe = sources.map((path) => readFileSync(path));
  return cached(`node-${digest([base, ...recipe])}`, async (folder) => {
    const wine = new Wine(folder);
    await wine.cloneFrom(base);
    await installPrograms(wine);
    await whilePoweredOn(dir, wine, () => configureNode(wine));
  });
}

async function installWindows(dir: string, wine: Wine, powerShell: string): Promise<void> {
  await mkdir(wine.prefix);
  await whilePoweredOn(dir, wine, async () => {
    await wine.run(['wineboot', '--init'], { WINEDLLOVERRIDES: 'mscoree,mshtml=' });
    await wine.run(['winecfg', '-v', 'win10']);
  });
  await unshareUserFolders(wine);
  // Otherwise a new Wine package would update each node's files, which all nodes share.
  await writeFile(join(wine.prefix, '.update-timestamp'), 'disable\n');
  await cp(powerShell, wine.path('C:\\Program Files\\PowerShell\\7'), { recursive: true });
}

/** Wine links Documents and the like to its home, through which every node would write to the image. */
async function unshareUserFolders(wine: Wine): Promise<void> {
  const pending = [wine.path('C:\\users')];
  for (const folder of pending) {
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) pending.push(path);
      if (!entry.isSymbolicLink()) continue;
      await unlink(path);
      await mkdir(path);
    }
  }
}

async function installPrograms(wine: Wine): Promise<void> {
  const built = 'C:\\lab\\built.exe';
  await mkdir(wine.path('C:\\lab\\environment'), { recursive: true });
  for (const { source, subsystem, paths } of PROGRAMS) {
    const flags = ['-Os', '-s', '-Wall', '-Werror', '-municode', `-m${subsystem}`];
    await run(COMPILER, [...flags, '-o', wine.path(built), join(SOURCES, source)]);
    for (const path of paths) await wine.writeFile(path, await wine.readFile(built));
  }
  await wine.writeFile(built, null);
  const cleanup = 'Clean-AntreaNetwork.ps1';
  await wine.writeFile(`C:\\k\\antrea\\${cleanup}`, readFileSync(join(SOURCES, cleanup)));
}

async function configureNode(wine: Wine): Promise<void> {
  const services = { containerd: CONTAINERD, kubelet: NSSM, 'antrea-agent': ANTREA_AGENT };
  for (const [name, path] of Object.entries(services)) {
    await wine.run(['sc.exe', 'create', name, 'binPath=', `"${path}"`, 'start=', 'auto']);
  }
  await writeRegistry(wine, {
    [`${SERVICES_KEY}\\kubelet\\Parameters`]: {
      Application: { kind: 'ExpandString', data: KUBELET },
      AppParameters: { kind: 'ExpandString', data: `--kubeconfig=${KUBELET_KUBECONFIG}` },
    },
    // In the registry too, or a PowerShell started by a service would call home.
    [ENVIRONMENT_KEY]: { POWERSHELL_TELEMETRY_OPTOUT: '1', POWERSHELL_UPDATECHECK: 'Off' },
  });
  // A first start fills PowerShell's caches, so that no node pays for it.
  await wine.run([POWERSHELL, '-NoProfile', '-NonInteractive', '-Command', 'Get-Date']);
}

async function whilePoweredOn(dir: string, wine: Wine, work: () => Promise<void>): Promise<void> {
  await wine.powerOn(dir, 'image');
  try {
    await work();
  } finally {
    await wine.powerOff();
  }
}

function digest(parts: (string | Buffer)[]): string {
  const hash = createHash('sha256');
  for (const part of parts) hash.update(part);
  return hash.digest('hex').slice(0, 12);
}

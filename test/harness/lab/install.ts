/** Installs what the lab is made of: Debian packages if missing, and the rest into a cache. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdir, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { run } from './processes.js';

export const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'wproxy-lab');

export const WINE = '/usr/lib/wine/wine64';
export const WINE_SERVER = '/usr/lib/wine/wineserver64';
export const SSHD = '/usr/sbin/sshd';
export const TINYPROXY = '/usr/bin/tinyproxy';
export const SQUID = '/usr/sbin/squid';
export const GO = '/usr/bin/go';
export const NSS_WRAPPER = '/usr/lib/x86_64-linux-gnu/libnss_wrapper.so';
export const COMPILER = '/usr/bin/x86_64-w64-mingw32-gcc-win32';

const POWERSHELL_VERSION = '7.5.4';
const KUBERNETES_VERSION = '1.34.3';
const NODE_VERSION = '20.20.0';
const ACTIONLINT_VERSION = '1.7.12';
const FRAMEWORK_VERSION = '4.7.2';
const INSTALL_TIMEOUT_MS = 15 * 60_000;

/** Each Debian package, with a file that shows it is installed. */
const PACKAGES: Record<string, string> = {
  wine: '/usr/share/wine/wine.inf',
  wine64: WINE,
  // Without it, one start in some thousands dies silently: its heap lies where Windows needs to be.
  'wine64-preloader': `${WINE}-preloader`,
  'openssh-client': '/usr/bin/ssh',
  'openssh-server': SSHD,
  openssl: '/usr/bin/openssl',
  'tinyproxy-bin': TINYPROXY,
  // Only this build of Squid has the program that makes certificates.
  'squid-openssl': '/usr/lib/squid/security_file_certgen',
  'golang-go': GO,
  'libnss-wrapper': NSS_WRAPPER,
  'gcc-mingw-w64-x86-64-win32': COMPILER,
};

/** Runs `work` while no other lab on this machine installs. The lock ends with its holder. */
export async function withInstallLock<T>(work: () => Promise<T>): Promise<T> {
  if (process.platform !== 'linux' || process.arch !== 'x64') {
    throw new Error('The lab needs Debian or Ubuntu on x86-64. The simulated fleet runs anywhere.');
  }
  await mkdir(CACHE, { recursive: true });
  const holder = spawn('flock', [join(CACHE, 'lock'), '-c', 'echo locked; exec cat']);
  await Promise.race([once(holder.stdout, 'data'), once(holder, 'exit')]);
  if (holder.exitCode !== null) throw new Error(`Cannot lock ${CACHE}. Is it writable?`);
  try {
    return await work();
  } finally {
    holder.stdin.end();
  }
}

/** Returns the cache's folder `name`, built first unless an earlier build finished. */
export async function cached(name: string, build: (folder: string) => Promise<unknown>) {
  const folder = join(CACHE, name);
  const marker = join(folder, '.complete');
  if (!existsSync(marker)) {
    console.log(`Building ${folder}`);
    await rm(folder, { recursive: true, force: true });
    await build(folder);
    await writeFile(marker, '');
  }
  return folder;
}

export async function installSystemPackages(packages = PACKAGES): Promise<void> {
  const missing = Object.entries(packages).flatMap(([name, file]) =>
    existsSync(file) ? [] : name,
  );
  if (missing.length === 0) return;
  const install = ['install', '--yes', '--no-install-recommends', ...missing];
  try {
    await aptGet(['update']);
    await aptGet(install);
  } catch (cause) {
    throw new Error(
      `The lab needs Debian packages. Run as root: apt-get ${install.join(' ')}\n${cause}`,
      { cause },
    );
  }
}

/** Returns the folder that holds pwsh.exe. */
export async function installPowerShell(): Promise<string> {
  const folder = await cached(`powershell-${POWERSHELL_VERSION}`, (prefix) =>
    condaCreate(prefix, 'win-64', [`powershell=${POWERSHELL_VERSION}`, '--no-deps']),
  );
  return join(folder, 'powershell');
}

/** Returns the folder that holds etcd, kubectl and the control plane. */
export async function installKubernetes(): Promise<string> {
  const parts = ['server', 'client'].map((part) => `kubernetes-${part}=${KUBERNETES_VERSION}`);
  const folder = await cached(`kubernetes-${KUBERNETES_VERSION}`, (prefix) =>
    condaCreate(prefix, 'linux-64', [...parts, 'etcd']),
  );
  return join(folder, 'bin');
}

/** Returns the path of Windows' node.exe. */
export async function installWindowsNode(): Promise<string> {
  const folder = await cached(`nodejs-${NODE_VERSION}`, (prefix) =>
    condaCreate(prefix, 'win-64', [`nodejs=${NODE_VERSION}`, '--no-deps']),
  );
  return join(folder, 'node.exe');
}

/** Returns its path. */
export async function installActionlint(): Promise<string> {
  const folder = await cached(`actionlint-${ACTIONLINT_VERSION}`, (prefix) =>
    condaCreate(prefix, 'linux-64', [`actionlint=${ACTIONLINT_VERSION}`]),
  );
  return join(folder, 'bin', 'actionlint');
}

/** Returns the folder that holds .NET Framework's reference assemblies. Mono is not installed. */
export async function installReferenceAssemblies(): Promise<string> {
  const folder = await cached(`net-framework-${FRAMEWORK_VERSION}`, async (target) => {
    const cwd = join(target, 'package');
    await mkdir(cwd, { recursive: true });
    const download = () =>
      run('apt-get', ['download', 'mono-devel'], { cwd, timeout: INSTALL_TIMEOUT_MS });
    // The package lists may be missing or stale.
    await download().catch(() => aptGet(['update']).then(download));
    const [archive] = await readdir(cwd);
    await run('dpkg', ['--extract', archive, '.'], { cwd });
    await rename(join(cwd, `usr/lib/mono/${FRAMEWORK_VERSION}-api`), join(target, 'api'));
    await rm(cwd, { recursive: true });
  });
  return join(folder, 'api');
}

async function aptGet(args: string[]): Promise<void> {
  const sudo = process.getuid?.() === 0 ? [] : ['sudo', '--non-interactive'];
  const apt = ['env', 'DEBIAN_FRONTEND=noninteractive', 'apt-get', '-oDPkg::Lock::Timeout=300'];
  const [command, ...rest] = [...sudo, ...apt, ...args];
  await run(command, rest, { timeout: INSTALL_TIMEOUT_MS });
}

async function condaCreate(prefix: string, platform: string, packages: string[]): Promise<void> {
  const conda = ['micromamba', 'mamba', 'conda'].find(isOnPath);
  if (!conda) {
    throw new Error(
      'The lab takes PowerShell, Node and Kubernetes from conda-forge, and found none of micromamba, ' +
        'mamba and conda on PATH. Install one of them, or use the simulated fleet (--sim).',
    );
  }
  const from = ['--override-channels', '--channel', 'conda-forge'];
  await run(conda, ['create', '--yes', '--quiet', '--prefix', prefix, ...from, ...packages], {
    env: { ...process.env, CONDA_SUBDIR: platform },
    timeout: INSTALL_TIMEOUT_MS,
  });
}

function isOnPath(name: string): boolean {
  return (process.env.PATH ?? '').split(delimiter).some((path) => existsSync(join(path, name)));
}

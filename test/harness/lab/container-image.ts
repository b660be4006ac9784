/** Builds deploy/Dockerfile with buildah, on a base that is made here. No image is pulled. */
import { existsSync } from 'node:fs';
import { mkdir, readFile, realpath, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { cached, installSystemPackages, withInstallLock } from './install.js';
import { run } from './processes.js';
import { asRoot, asRootIn, IS_ROOT } from './root.js';

const ROOT = fileURLToPath(new URL('../../..', import.meta.url));
const BASE = 'localhost/base';
const IMAGE = 'localhost/wproxy';
const PACKAGES = {
  buildah: '/usr/bin/buildah',
  mmdebstrap: '/usr/bin/mmdebstrap',
  runc: '/usr/sbin/runc',
};

export interface Image {
  /** The folder that holds its files. */
  readonly root: string;
  readonly config: { User: string; Env: string[]; Entrypoint: string[]; Cmd: string[] };
}

/** Keeps all that it makes in `dir`, for `removeImage`. */
export async function buildImage(dir: string): Promise<Image> {
  const files = await withInstallLock(async () => {
    await installSystemPackages(PACKAGES);
    return cached(`base-image-node-${process.versions.node}`, (to) => makeBaseFiles(to, dir));
  });

  const context = join(dir, 'context');
  const buildah = await prepareBuildah(dir, context);
  const local = ['--isolation=chroot', '--pull-never'];

  const base = await buildah('from', ...local, 'scratch');
  await buildah('add', '--quiet', base, join(files, 'root.tar'), '/');
  await buildah('commit', '--quiet', '--rm', base, BASE);
  await buildah(
    ...['build', ...local, `--build-arg=BASE=${BASE}`],
    ...(await npmSettings(dir)).map((volume) => `--volume=${volume}`),
    ...['--file', join(context, 'deploy', 'Dockerfile'), '--tag', IMAGE, context],
  );

  const { config } = JSON.parse(await buildah('inspect', '--type=image', IMAGE)).OCIv1;
  // With vfs, this mounts nothing: it names a plain folder.
  return { config, root: await buildah('mount', await buildah('from', ...local, IMAGE)) };
}

export async function removeImage(dir: string): Promise<void> {
  await asRoot('rm', '--recursive', '--force', '--one-file-system', dir);
}

/** Returns a buildah that keeps its files in `dir`, and sees the checkout at `context`. */
async function prepareBuildah(dir: string, context: string) {
  const [varLib, settings] = [join(dir, 'var-lib'), join(dir, 'containers.conf')];
  for (const folder of [context, varLib]) await mkdir(folder);
  // Whatever its --root, buildah keeps a lock in /etc/cni and a cache in /var/lib.
  await writeFile(settings, `[network]\nnetwork_config_dir = "${dir}/cni"\n`);
  // The checkout comes first, because it may be in /var/lib.
  const binds = { [context]: ROOT, '/var/lib': varLib };
  const command = [
    ...['env', `CONTAINERS_CONF=${settings}`, 'buildah', '--log-level=error'],
    ...['--storage-driver=vfs', `--root=${dir}/store`, `--runroot=${dir}/run`],
  ];
  return async (...args: string[]) => (await asRootIn(dir, [...command, ...args], binds)).trim();
}

/** Stands in for the official Node image: this machine's release of Debian, its Node and its npm. */
async function makeBaseFiles(folder: string, scratch: string): Promise<void> {
  const npm = dirname(dirname(await realpath((await run('which', ['npm'])).trim())));
  const { release, source } = await aptSource();
  await mkdir(folder);
  await asRootIn(scratch, [
    ...['mmdebstrap', '--variant=apt', '--skip=chroot/mount', '--dpkgopt=force-unsafe-io'],
    // As in the official image. Without these, apt leaves 75 MB of caches in the image.
    ...['Dir::Cache::pkgcache ""', 'Dir::Cache::srcpkgcache ""', 'Acquire::Languages "none"'].map(
      (option) => `--aptopt=${option}`,
    ),
    ...['doc', 'locale', 'man'].map((name) => `--dpkgopt=path-exclude=/usr/share/${name}/*`),
    ...[
      `cp '${process.execPath}' "$1/usr/local/bin/node"`,
      `cp -r '${npm}' "$1/usr/local/lib/npm"`,
      'ln -s ../lib/npm/bin/npm-cli.js "$1/usr/local/bin/npm"',
    ].map((hook) => `--customize-hook=${hook}`),
    ...[release, join(folder, 'root.tar'), source],
  ]);
}

/** The mirror that this machine's apt takes its own release from. */
async function aptSource() {
  const release = /^VERSION_CODENAME=(\w+)/m.exec(await readFile('/etc/os-release', 'utf8'))?.[1];
  const targets = await run('apt-get', [
    ...['indextargets', '--no-release-info', '--format', '$(REPO_URI)'],
    ...[`Release: ${release}`, 'Component: main'],
  ]);
  const [mirror] = targets.split('\n');
  if (!release || !mirror) throw new Error("apt has no source for this machine's own release.");
  return { release, source: `deb ${mirror} ${release} main` };
}

/** Volumes that give the build's npm the registry, the CAs and the cache of this machine's npm. */
async function npmSettings(dir: string): Promise<string[]> {
  const setting = async (name: string) => (await run('npm', ['config', 'get', name])).trim();
  const [registry, cafile, cache] = await Promise.all(['registry', 'cafile', 'cache'].map(setting));
  const authorities = cafile === 'null' ? process.env.NODE_EXTRA_CA_CERTS : cafile;
  const lines = [`registry=${registry}`, 'prefer-offline=true', 'audit=false'];
  if (authorities) lines.push('cafile=/root/ca.pem');
  const packages = join(cache, '_cacache');
  await writeFile(join(dir, 'npmrc'), lines.join('\n'));
  return [
    `${dir}/npmrc:/root/.npmrc:ro`,
    ...(authorities ? [`${authorities}:/root/ca.pem:ro`] : []),
    // Root's files would spoil the cache of any other user.
    ...(IS_ROOT && existsSync(packages) ? [`${packages}:/root/.npm/_cacache`] : []),
  ];
}

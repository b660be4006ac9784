/** Runs an image with runc, as containerd would. `buildah run` has no read-only root. */
import { mkdtemp, readFile, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { Image } from './container-image.js';
import { type Outcome, run } from './processes.js';
import { asRoot, attemptAsRoot } from './root.js';

const RUNC = '/usr/sbin/runc';

export interface ContainerSpec {
  /** In place of the image's entry point and command. */
  readonly command: readonly string[];
  readonly env: Readonly<Record<string, string>>;
  /** Folders by their path in the container. All are read-only. */
  readonly mounts: Readonly<Record<string, string>>;
  readonly dropAllCapabilities: boolean;
  readonly readOnlyRoot: boolean;
  readonly noNewPrivileges: boolean;
}

/** Keeps its own files in `dir`. Sends the container SIGTERM when `stop` aborts. */
export async function runContainer(
  dir: string,
  image: Image,
  spec: ContainerSpec,
  stop?: AbortSignal,
): Promise<Outcome> {
  const bundle = await mkdtemp(join(dir, 'wproxy-'));
  await writeBundle(bundle, image, spec);
  // With --rootless, runc needs no right to make a cgroup.
  const runc = [RUNC, `--root=${join(dir, 'runc')}`, '--rootless=true'];
  stop?.addEventListener('abort', () => attemptAsRoot(...runc, 'kill', basename(bundle), 'TERM'));
  try {
    return await attemptAsRoot(...runc, 'run', '--keep', `--bundle=${bundle}`, basename(bundle));
  } finally {
    // After a time-out, the container is still running.
    await asRoot(...runc, 'delete', '--force', basename(bundle));
  }
}

/** Starts from runc's own defaults. */
async function writeBundle(bundle: string, image: Image, spec: ContainerSpec): Promise<void> {
  await run(RUNC, ['spec', `--bundle=${bundle}`]);
  const file = join(bundle, 'config.json');
  const config = JSON.parse(await readFile(file, 'utf8'));
  const [uid, gid = 0] = image.config.User.split(':').map(Number);
  const env = Object.entries(spec.env).map(([name, value]) => `${name}=${value}`);

  config.root = { path: image.root, readonly: spec.readOnlyRoot };
  Object.assign(config.process, {
    terminal: false,
    user: { uid, gid },
    args: spec.command,
    env: [...image.config.Env, ...env],
    noNewPrivileges: spec.noNewPrivileges,
    ...(spec.dropAllCapabilities && { capabilities: {} }),
  });
  for (const [destination, source] of Object.entries(spec.mounts)) {
    config.mounts.push({ destination, source, type: 'bind', options: ['bind', 'ro'] });
  }
  // No limit is set, so the container needs no cgroup.
  delete config.linux.resources;
  config.mounts = config.mounts.filter(({ type }: { type: string }) => type !== 'cgroup');
  // The lab listens on this machine's loopback addresses.
  config.linux.namespaces = config.linux.namespaces.filter(
    ({ type }: { type: string }) => type !== 'network',
  );
  await writeFile(file, JSON.stringify(config));
}

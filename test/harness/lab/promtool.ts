import { mkdir, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { cached, withInstallLock } from './install.js';
import { run } from './processes.js';

/** Returns its path. Debian's package is only unpacked, because installing it starts a server. */
export async function installPromtool(): Promise<string> {
  const folder = await withInstallLock(() => cached('promtool', unpack));
  return join(folder, 'usr', 'bin', 'promtool');
}

async function unpack(folder: string): Promise<void> {
  // With package lists of its own, apt needs no root.
  const lists = join(folder, 'lists');
  await mkdir(join(lists, 'partial'), { recursive: true });
  const apt = [
    `-oDir::State::Lists=${lists}`,
    `-oDir::Cache=${lists}`,
    '-oAcquire::Languages=none',
  ];
  const options = { cwd: lists, timeout: 10 * 60_000 };
  await run('apt-get', [...apt, 'update'], options);
  await run('apt-get', [...apt, 'download', 'prometheus'], options);
  const archives = (await readdir(lists)).filter((name) => name.endsWith('.deb'));
  await run('dpkg', ['--extract', ...archives, folder], options);
  await rm(lists, { recursive: true });
}

import { mkdir, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { cached, withInstallLock } from './install.js';
import { run } from './processes.js';

/** Returns the folder of its programs. It is only unpacked, because installing it starts a server. */
export async function unpackDebianPackage(name: string): Promise<string> {
  const folder = await withInstallLock(() => cached(`debian-${name}`, (to) => unpack(name, to)));
  return join(folder, 'usr', 'bin');
}

async function unpack(name: string, folder: string): Promise<void> {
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
  await run('apt-get', [...apt, 'download', name], options);
  const archives = (await readdir(lists)).filter((file) => file.endsWith('.deb'));
  await run('dpkg', ['--extract', ...archives, folder], options);
  await rm(lists, { recursive: true });
}

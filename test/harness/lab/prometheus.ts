import { mkdir, mkdtemp, readdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { cached, withInstallLock } from './install.js';
import { freePort, run, startServer } from './processes.js';

/** Debian's package is only unpacked, because installing it starts a server. */
export async function installPrometheus(): Promise<Record<'prometheus' | 'promtool', string>> {
  const bin = join(await withInstallLock(() => cached('promtool', unpack)), 'usr', 'bin');
  return { prometheus: join(bin, 'prometheus'), promtool: join(bin, 'promtool') };
}

/** Scrapes `target` and evaluates `rules` every second. */
export async function startPrometheus(dir: string, rules: string, target: string) {
  const folder = await mkdtemp(join(dir, 'prometheus-'));
  const address = `127.0.0.1:${await freePort()}`;
  const config = {
    global: { scrape_interval: '1s', evaluation_interval: '1s' },
    rule_files: [rules],
    scrape_configs: [{ job_name: 'pods', static_configs: [{ targets: [target] }] }],
  };
  await writeFile(join(folder, 'config.yaml'), JSON.stringify(config));
  const server = startServer(dir, 'prometheus', [
    (await installPrometheus()).prometheus,
    `--config.file=${folder}/config.yaml`,
    `--storage.tsdb.path=${folder}/data`,
    `--web.listen-address=${address}`,
  ]);
  const get = (path: string) => fetch(`http://${address}/${path}`);
  await server.until(() =>
    get('-/ready').then(
      ({ ok }) => ok,
      () => false,
    ),
  );
  return {
    stop: server.stop,
    /** The labels of each series that the query finds. */
    async query(query: string): Promise<Record<string, string>[]> {
      const { data } = await (await get(`api/v1/query?${new URLSearchParams({ query })}`)).json();
      return data.result.map(({ metric }) => metric);
    },
  };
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

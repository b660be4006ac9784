import { mkdtemp, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { unpackDebianPackage } from './debian.js';
import { freePort, startServer } from './processes.js';

export async function installPrometheus(): Promise<Record<'prometheus' | 'promtool', string>> {
  const bin = await unpackDebianPackage('prometheus');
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

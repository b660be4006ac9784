import { readFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { statePath } from '../fleet/ledger.js';
import { TINYPROXY } from './install.js';
import { freePort, startServer } from './processes.js';

const LOOPBACK_ONLY = '^(localhost|127(\\.(25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])){3})$\n';

export interface Credentials {
  readonly user: string;
  readonly password: string;
}

export interface ForwardProxy {
  readonly url: string;
  stop(): Promise<void>;
}

/** Starts a forward proxy that answers 403 for anything but loopback, without resolving it. */
export async function startTinyproxy(dir: string, demands?: Credentials): Promise<ForwardProxy> {
  if (demands && ![demands.user, demands.password].every((word) => /^[\w.-]+$/.test(word))) {
    throw new Error('tinyproxy takes only letters, digits, ".", "_" and "-" in credentials');
  }
  const port = await freePort();
  const name = `tinyproxy-${port}`;
  const file = (extension: string) => statePath(dir, `${name}.${extension}`);
  const settings = [
    `Port ${port}`,
    'Listen 127.0.0.1',
    'Bind 127.0.0.1',
    'Timeout 60',
    `Filter "${file('filter')}"`,
    'FilterType ere',
    'FilterDefaultDeny Yes',
    ...(demands ? [`BasicAuth ${demands.user} ${demands.password}`] : []),
  ];
  await writeFile(file('filter'), LOOPBACK_ONLY);
  await writeFile(file('conf'), `${settings.join('\n')}\n`);
  const server = startServer(dir, name, [TINYPROXY, '-d', '-c', file('conf')]);
  await server.until(() => readFileSync(file('log'), 'utf8').includes('Accepting connections'));
  return { url: `http://127.0.0.1:${port}`, stop: () => server.stop() };
}

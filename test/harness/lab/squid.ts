import { readFileSync } from 'node:fs';
import { chmod, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { recordFolder, statePath } from '../fleet/ledger.js';
import { INSIDE, OUTSIDE } from '../fleet/names.js';
import type { InspectingProxySettings } from '../fleet/types.js';
import { SQUID } from './install.js';
import { freePort, run, startServer, type Server } from './processes.js';

const HELPERS = '/usr/lib/squid';

/** Debian's Squid, inspecting TLS. It keeps its port from one start to the next. */
export class Squid {
  #port?: number;
  #running?: { server: Server; folder: string };

  constructor(private readonly dir: string) {}

  async start(settings: InspectingProxySettings): Promise<string> {
    await this.stop();
    const port = (this.#port ??= await freePort());
    // Outside the fleet's own folder, because Squid gives up root before it reads some of these.
    const folder = await mkdtemp(join(tmpdir(), 'wproxy-squid-'));
    recordFolder(this.dir, folder);
    await chmod(folder, 0o755);
    for (const [name, text] of Object.entries(await filesFor(settings, port, folder))) {
      await writeFile(join(folder, name), text);
      await chmod(join(folder, name), 0o644);
    }
    const name = basename(folder);
    const command = [SQUID, '-N', '-d1', '-n', `lab${port}`, '-f', join(folder, 'squid.conf')];
    const server = startServer(this.dir, name, command);
    this.#running = { server, folder };
    const log = statePath(this.dir, `${name}.log`);
    await server.until(() => readFileSync(log, 'utf8').includes('Accepting SSL bumped'));
    // Squid has mapped its shared memory by now, and would leave the files behind when killed.
    for (const part of ['metadata', 'queues', 'readers']) {
      await rm(`/dev/shm/lab${port}-cf__${part}.shm`, { force: true });
    }
    return `http://127.0.0.1:${port}`;
  }

  async stop(): Promise<void> {
    if (!this.#running) return;
    const { server, folder } = this.#running;
    this.#running = undefined;
    await server.stop();
    await rm(folder, { recursive: true });
  }
}

async function filesFor(
  { signer, serverCA, login, ntlm }: InspectingProxySettings,
  port: number,
  folder: string,
): Promise<Record<string, string>> {
  const settings = [
    `http_port 127.0.0.1:${port} ssl-bump tls-cert=${folder}/signer.pem generate-host-certificates=on`,
    'ssl_bump bump all',
    `sslcrtd_program ${HELPERS}/security_file_certgen`,
    'sslcrtd_children 1 startup=1',
    'sslproxy_session_cache_size 0',
    `tls_outgoing_options cafile=${folder}/servers.pem default-ca=off`,
    ntlm
      ? `auth_param ntlm program ${HELPERS}/ntlm_fake_auth`
      : `auth_param basic program ${HELPERS}/basic_ncsa_auth ${folder}/passwords\nauth_param basic casesensitive on`,
    'acl users proxy_auth REQUIRED',
    `acl lab dstdomain -n ${OUTSIDE} ${INSIDE}`,
    'acl forbidden urlpath_regex ^/forbidden',
    'http_access deny !users',
    'http_access allow lab !forbidden',
    'http_access deny all',
    `hosts_file ${folder}/hosts`,
    'dns_nameservers 127.0.0.1',
    'udp_incoming_address 127.0.0.1',
    'visible_hostname squid.lab.test',
    'pinger_enable off',
    'cache deny all',
    'cache_log /dev/null',
    'access_log none',
    'netdb_filename none',
    'pid_filename none',
  ];
  const hash = await run('openssl', ['passwd', '-apr1', login.password]);
  return {
    'squid.conf': `${settings.join('\n')}\n`,
    'signer.pem': signer.pem + signer.key,
    'servers.pem': serverCA,
    passwords: `${login.user}:${hash}`,
    hosts: `127.0.0.1 ${OUTSIDE} ${INSIDE}\n`,
  };
}

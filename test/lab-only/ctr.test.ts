import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, writeFile } from 'node:fs/promises';
import { createServer, type Server } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect } from 'chai';
import { toPull } from '../../src/windows/pulls.js';
import { useFleet } from '../harness/fleet/mocha.js';
import { CTR, OUTSIDE } from '../harness/fleet/names.js';
import type { InspectingProxySettings } from '../harness/fleet/types.js';
import { unpackDebianPackage } from '../harness/lab/debian.js';
import { startRegistry } from '../harness/lab/docker-registry.js';
import { imageFor, indexOf } from '../harness/support/images.js';
import { newAuthority, newServer } from '../harness/support/pki.js';
import { SECRET } from '../harness/support/scenes.js';
import { useWindowsHost } from '../harness/support/windows-host.js';

const LOG = 'C:\\lab\\ctr.log';
const HOSTS_DIR = 'C:\\Program Files\\containerd\\certs.d';
const MIRRORED = 'mirrored.lab.test';
const [LINUX, WINDOWS] = [imageFor('linux'), imageFor('windows')];

describe("the pull's script, against Debian's ctr and docker-registry", () => {
  const fleet = useFleet({ reset: 'once' });
  const windows = useWindowsHost(fleet);
  const host = () => fleet().host('win-1');
  let registry: Awaited<ReturnType<typeof startRegistry>>;
  let locked: typeof registry;
  let blockPage: Server;
  let proxy: InspectingProxySettings;
  let realCtr: (args: string[]) => Promise<{ stdout: string; stderr: string; code: number }>;

  before(async () => {
    const { dir } = fleet();
    const [servers, signer] = [await newAuthority('Servers'), await newAuthority('Proxy')];
    registry = await startRegistry(dir, servers);
    locked = await startRegistry(dir, servers, { isPrivate: true });
    for (const { config, manifest } of [LINUX, WINDOWS]) {
      await registry.pushBlob('team/app', config);
      await registry.pushManifest('team/app', manifest);
    }
    await registry.pushManifest('team/app', indexOf(LINUX, WINDOWS), '1.0');
    const { pem: cert, key } = await newServer([OUTSIDE], { by: servers });
    blockPage = createServer({ cert, key }, (_request, response) =>
      response
        .writeHead(200, { 'content-type': 'text/html', 'content-length': 16 })
        .end('<h1>Blocked</h1>'),
    );
    await once(blockPage.listen(0, '127.0.0.1'), 'listening');

    proxy = { signer, serverCA: servers.pem, login: { user: 'svc', password: SECRET } };
    const HTTPS_PROXY = (await fleet().inspectingProxy(proxy)).replace('//', `//svc:${SECRET}@`);
    const mirror = `[host."https://${registry.host}"]\ncapabilities = ["pull", "resolve"]\n`;
    const config = `plugin_config_path = "C:\\\\"\n  config_path = ${JSON.stringify(`${HOSTS_DIR}\\`)}\n`;
    await host().writeFile('C:\\Program Files\\containerd\\config.toml', config);
    await host().writeFile(`${HOSTS_DIR}\\${MIRRORED}\\hosts.toml`, mirror);
    // Only containerd has the proxy, so ctr can get it from nowhere else.
    await host().setServiceOverride('containerd', 'Environment', [`HTTPS_PROXY=${HTTPS_PROXY}`]);
    await host().addRootCertificate(signer.der);
    await host().restart();

    const program = join(await unpackDebianPackage('containerd'), 'ctr');
    const [hostsDir, SSL_CERT_FILE] = [join(dir, 'certs.d'), join(dir, 'proxy.pem')];
    await mkdir(join(hostsDir, MIRRORED), { recursive: true });
    await writeFile(join(hostsDir, MIRRORED, 'hosts.toml'), mirror);
    await writeFile(SSL_CERT_FILE, signer.pem);
    realCtr = async (args) => {
      const here = args.map((arg) => (arg === HOSTS_DIR ? hostsDir : arg));
      const child = spawn(program, here, { env: { HTTPS_PROXY, SSL_CERT_FILE }, timeout: 30_000 });
      const ended = [text(child.stdout), text(child.stderr), once(child, 'close')] as const;
      const [stdout, stderr, [code]] = await Promise.all(ended);
      return { stdout, stderr, code };
    };
  });

  after(async () => {
    blockPage?.close().closeAllConnections();
    await Promise.all([registry?.stop(), locked?.stop()]);
  });

  /** Repeats each call of the script with the real ctr, which must print and mean the same. */
  async function pull(images: string[], realCause = /./) {
    await host().writeFile(LOG, '');
    const { pulls = [] } = await windows().observe({ services: null, antrea: null, images });
    const lines = ((await host().readFile(LOG)) ?? '').match(/.+/g) ?? [];
    const calls = lines.map((line) => JSON.parse(line));
    for (const { args, stdout, stderr } of calls) {
      const real = await realCtr(args);
      expect(real, real.stderr).to.include({ stdout, code: stderr === '' ? 0 : 1 });
      if (stderr === '') continue;
      const read = (problem: string) => toPull({ image: '', fetched: 'nothing', problem });
      expect(read(real.stderr).reached, real.stderr).to.equal(read(stderr).reached);
      expect(read(real.stderr).problem).to.match(realCause).and.not.include(SECRET);
    }
    return { pulls, reached: pulls.map(({ reached }) => reached), calls };
  }

  it("gets from a tag through the index to the Windows image's config", async () => {
    const { reached, calls } = await pull([`${registry.host}/team/app:1.0`]);
    expect(reached).to.eql(['config']);
    expect(calls.map(({ stdout }) => stdout)).to.eql(
      [indexOf(LINUX, WINDOWS), WINDOWS.manifest, WINDOWS.config].map((object) => object.text),
    );
  });

  it('tells a mirror, a private registry, a missing image and a block page apart', async () => {
    const page = `${OUTSIDE}:${(blockPage.address() as AddressInfo).port}`;
    const { reached, calls } = await pull([
      `${MIRRORED}/team/app@${WINDOWS.manifest.digest}`,
      `${locked.host}/team/app:1.0`,
      `${registry.host}/team/app:gone`,
      `${page}/team/app:1.0`,
      `${page}/team/app@${WINDOWS.manifest.digest}`,
    ]);
    expect(reached).to.eql(['config', 'registry', 'nothing', 'nothing', 'nothing']);
    expect(calls).to.have.length(6);
  });

  for (const [what, change, cause] of [
    [
      'another password',
      async () => ({ login: { user: 'svc', password: 'next' } }),
      /Proxy Authentication Required/,
    ],
    [
      'another CA',
      async () => ({ signer: await newAuthority('Next') }),
      /signed by unknown authority/,
    ],
  ] as const) {
    it(`names the cause when the proxy has ${what}`, async () => {
      await fleet().inspectingProxy({ ...proxy, ...(await change()) });
      const { pulls } = await pull([`${registry.host}/team/app:1.0`], cause);
      expect(pulls[0].reached).to.equal('nothing');
      expect(pulls[0].problem).to.match(cause);
    });
  }

  it('reports a ctr.exe that does not start, and nothing where there is none', async () => {
    const images = [`${registry.host}/team/app:1.0`];
    await host().writeFile(CTR, '');
    expect((await pull(images)).pulls[0].problem).to.include('ctr.exe did not start');
    await host().writeFile(CTR, null);
    expect((await pull(images)).pulls).to.eql([]);
  });
});

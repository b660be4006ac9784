import { once } from 'node:events';
import { readFile, writeFile } from 'node:fs/promises';
import { createServer, type Server } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { expect } from 'chai';
import type { DoctorResult, UrlResult } from '../../src/report/types.js';
import { useFleet } from '../harness/fleet/mocha.js';
import { INSIDE, OUTSIDE } from '../harness/fleet/names.js';
import { NO_PROXY } from '../harness/fleet/objects.js';
import type { InspectingProxySettings } from '../harness/fleet/types.js';
import { editInventory, wproxy, wproxyJson } from '../harness/support/cli.js';
import { expectUntouched } from '../harness/support/evidence.js';
import { type Issued, newAuthority, newServer } from '../harness/support/pki.js';
import { expectExit, expectNoLeak, ONLY_WIN_1, SECRET } from '../harness/support/scenes.js';

/** What a registry answers to /v2/ without a login. */
const FETCHED = 'HTTP 401';
const UNKNOWN_AUTHORITY = 'certificate signed by unknown authority';
const [FIRST_PASSWORD, NEXT_PASSWORD] = [`1#${SECRET}`, `2#${SECRET}`];

describe('a node behind a proxy that inspects TLS', () => {
  const fleet = useFleet({ reset: 'once' });
  const host = () => fleet().host('win-1');
  let registry: Server;
  let proxy: InspectingProxySettings;
  let proxyUrl: string;
  let ca: Record<'servers' | 'first' | 'wrong' | 'nextRoot' | 'next', Issued>;

  const urlOf = (name = OUTSIDE, path = '/v2/') =>
    `https://${name}:${(registry.address() as AddressInfo).port}${path}`;

  async function changeProxy(changes: Partial<InspectingProxySettings>) {
    proxy = { ...proxy, ...changes };
    proxyUrl = await fleet().inspectingProxy(proxy);
  }

  const trust = (...authorities: Issued[]) =>
    writeFile(join(fleet().dir, 'ca.pem'), authorities.map(({ pem }) => pem).join(''));

  const logInWith = (password: string) =>
    editInventory(fleet(), {
      'proxy.httpsProxy': proxyUrl.replace('//', `//svc:${encodeURIComponent(password)}@`),
    });

  async function run(command: string, exitCode: number) {
    const ended = await wproxyJson(fleet(), [command, ...ONLY_WIN_1]);
    expectExit(ended, exitCode);
    await expectNoLeak(fleet(), ended);
    return ended.json;
  }

  /** Holds wproxy's verdict on containerd to what Go does with containerd's environment. */
  async function expectGoAndWproxy(goSays: string, url = urlOf()) {
    const fromGo = await host().fetchAs('containerd', url);
    expect(fromGo).to.include(goSays);
    const doctor = await wproxyJson<UrlResult>(fleet(), ['doctor', '--url', url, ...ONLY_WIN_1]);
    await expectNoLeak(fleet(), doctor);
    const fetch = doctor.json.hosts?.[0].fetches.find((it) => it.services.includes('containerd'));
    if (!fetch) throw new Error(doctor.stdout);
    expect(fetch.error === undefined, doctor.stdout).to.equal(fromGo === FETCHED);
    expectExit(doctor, fromGo === FETCHED ? 0 : 1);
    return fetch;
  }

  before(async () => {
    const nextRoot = await newAuthority('Next Root');
    ca = {
      servers: await newAuthority('Servers CA'),
      first: await newAuthority('First Proxy CA'),
      wrong: await newAuthority('Unrelated CA'),
      nextRoot,
      next: await newAuthority('Next Proxy CA', { by: nextRoot }),
    };
    const { pem: cert, key } = await newServer([OUTSIDE, INSIDE], { by: ca.servers });
    registry = createServer({ cert, key }, (_request, response) =>
      response.writeHead(401, { 'www-authenticate': 'Bearer realm="registry"' }).end(),
    );
    await once(registry.listen(0, '127.0.0.1'), 'listening');

    const login = { user: 'svc', password: FIRST_PASSWORD };
    await changeProxy({ signer: ca.first, serverCA: ca.servers.pem, login });
    await editInventory(fleet(), {
      proxy: { noProxy: NO_PROXY, trustedCA: './ca.pem', checkUrls: [urlOf()] },
      'antrea.cleanup': 'off',
      'rollout.restartOnCaChange': false,
    });
    await logInWith(FIRST_PASSWORD);
  });

  after(() => registry.close().closeAllConnections());

  it('is not given a wrong CA, and the run names the issuer that it saw', async () => {
    await trust(ca.wrong);
    const { error, hosts } = await run('sync', 1);
    expect(error?.code).to.equal('proxy-untrusted');
    expect(hosts[0].error?.message).to.include('issued by CN=First Proxy CA');
    await expectUntouched(fleet(), 'win-1');
    expect(await host().rootCertificates()).not.to.include(ca.wrong.thumbprint);
  });

  it('cannot pull once it has that CA, as it may where nothing worked before', async () => {
    await editInventory(fleet(), { 'proxy.checkUrls': undefined });
    await run('sync', 0);
    await editInventory(fleet(), { 'proxy.checkUrls': [urlOf()] });
    expect((await expectGoAndWproxy(UNKNOWN_AUTHORITY)).error?.code).to.equal('proxy-untrusted');
  });

  it('pulls with the right CA, which verify names', async () => {
    await trust(ca.first);
    await run('sync', 0);
    expect(await expectGoAndWproxy(FETCHED)).to.include({ proxied: true });
    const verify = await wproxy(fleet(), ['verify', ...ONLY_WIN_1]);
    expectExit(verify, 0);
    expect(verify.stdout).to.include('CN=First Proxy CA').and.include(ca.first.thumbprint);
  });

  it("does not take the proxy's own error page for the registry's answer", async () => {
    const { error } = await expectGoAndWproxy('HTTP 403', urlOf(OUTSIDE, '/forbidden'));
    expect(error?.message).to.include('HTTP 403');
  });

  it("cannot pull once the proxy's CA is rotated, and doctor says so first", async () => {
    await changeProxy({ signer: ca.next });
    await expectGoAndWproxy(UNKNOWN_AUTHORITY);
    const doctor = await wproxy(fleet(), ['doctor', '--quiet', ...ONLY_WIN_1]);
    expectExit(doctor, 1);
    expect(doctor.stdout).to.match(
      /^FAIL proxy in use \(win-1\): .*containerd.*issued by CN=Next Proxy CA, under CN=Next Root/,
    );
  });

  it('cannot pull with the new intermediate alone, even among its roots', async () => {
    await host().addRootCertificate(ca.next.der);
    await expectGoAndWproxy(UNKNOWN_AUTHORITY);
  });

  it('pulls again with the new root', async () => {
    await trust(ca.next, ca.nextRoot);
    await run('sync', 0);
    await expectGoAndWproxy(FETCHED);
  });

  it('is not rolled back to the CA that the proxy has given up', async () => {
    // A rollback must work with a mistake in the inventory, and still try the URLs that are right.
    await editInventory(fleet(), { 'proxy.checkUrls': ['no URL', urlOf()] });
    const { error } = await run('rollback', 1);
    const dryRun = await wproxyJson(fleet(), [
      'rollback',
      '--dry-run',
      '--preflight',
      ...ONLY_WIN_1,
    ]);
    await editInventory(fleet(), { 'proxy.checkUrls': [urlOf()] });
    expect(error?.code).to.equal('proxy-untrusted');
    expect(dryRun.json.error, 'rollback --dry-run').to.eql(error);
    expect(error?.hint).to.include("from the host's ledger and not from the inventory");
    expect(await host().rootCertificates()).to.include(ca.nextRoot.thumbprint);
  });

  it('cannot pull with a revoked password, though the wanted one works', async () => {
    await changeProxy({ login: { user: 'svc', password: NEXT_PASSWORD } });
    await logInWith(NEXT_PASSWORD);
    const { error } = await expectGoAndWproxy('Proxy Authentication Required');
    expect(error?.code).to.equal('proxy-credentials-refused');

    const doctor = await wproxyJson<DoctorResult>(fleet(), [
      'doctor',
      '--metrics-file',
      'doctor.prom',
      ...ONLY_WIN_1,
    ]);
    const checks = doctor.json.checks.filter(({ name }) => name.startsWith('proxy'));
    expect(checks.map(({ name, outcome }) => `${name}: ${outcome}`)).to.eql([
      'proxy in use: fail',
      'proxy: pass',
    ]);
    expect(checks[0].hint).to.include('wproxy sync');
    expect(await readFile(join(fleet().dir, 'doctor.prom'), 'utf8')).to.include(
      'wproxy_doctor_checks{check="proxy in use",outcome="fail"} 1',
    );
  });

  it('cannot pull through a proxy that offers only NTLM', async () => {
    await changeProxy({ ntlm: true });
    const { error } = await expectGoAndWproxy('Proxy Authentication Required');
    expect(error?.message).to.include('offers only NTLM');
  });

  describe("when containerd's own NO_PROXY names the registry", () => {
    before(async () => {
      await changeProxy({ ntlm: false, login: { user: 'svc', password: FIRST_PASSWORD } });
      const entries = [`NO_PROXY=${OUTSIDE},${INSIDE}`];
      await host().setServiceOverride('containerd', 'Environment', entries);
      await host().addRootCertificate(ca.servers.der);
      await host().restart();
    });

    it('cannot pull from one that only the proxy reaches', async () => {
      expect(await expectGoAndWproxy('such host')).to.include({ proxied: false, entry: OUTSIDE });
      expect(await host().fetchAs('kubelet', urlOf())).to.equal(FETCHED);
    });

    it('pulls from one that it reaches itself', async () => {
      expect(await expectGoAndWproxy(FETCHED, urlOf(INSIDE))).to.include({ proxied: false });
    });
  });
});

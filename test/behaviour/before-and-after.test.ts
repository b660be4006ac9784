import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { createServer, type Server } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { expect } from 'chai';
import type { DoctorResult, UrlResult } from '../../src/report/types.js';
import { useFleet } from '../harness/fleet/mocha.js';
import { OUTSIDE } from '../harness/fleet/names.js';
import { NO_PROXY } from '../harness/fleet/objects.js';
import { editInventory, wproxy, wproxyJson } from '../harness/support/cli.js';
import { startPod } from '../harness/support/cluster.js';
import { countOf, LEDGER, stored } from '../harness/support/evidence.js';
import { type Issued, newAuthority, newServer } from '../harness/support/pki.js';
import {
  expectExit,
  expectNoLeak,
  ONLY_WIN_1,
  SECRET,
  setProxy,
} from '../harness/support/scenes.js';
import { ownedBy, podObject } from '../harness/support/workloads.js';

/** What a registry answers to /v2/ without a login. */
const FETCHED = 'HTTP 401';
/** The fleet's own pods name it, and nothing reaches it. */
const FOREIGN = 'https://registry.example/v2/';

describe('a change behind a proxy that inspects TLS, with no checkUrls', () => {
  const fleet = useFleet({ reset: 'once' });
  const host = () => fleet().host('win-1');
  let registry: Server;
  let url: string, proxyUrl: string;
  let signer: Issued;

  const goSays = () => host().fetchAs('containerd', url);
  const trust = ({ pem }: Issued) => writeFile(join(fleet().dir, 'ca.pem'), pem);
  const withPassword = (password: string) => proxyUrl.replace('//', `//svc:${password}@`);
  const ask = (httpsProxy: string | null) =>
    setProxy(fleet(), { httpProxy: null, httpsProxy, noProxy: httpsProxy && [NO_PROXY].join() });

  async function sync(exitCode: number) {
    const ended = await wproxyJson(fleet(), ['sync', ...ONLY_WIN_1]);
    expectExit(ended, exitCode);
    await expectNoLeak(fleet(), ended);
    return ended.json.hosts[0];
  }

  async function expectStopped(code: string) {
    const traces = async () => [
      await stored(fleet(), 'win-1'),
      await host().rootCertificates(),
      await host().readFile(LEDGER),
      await countOf(fleet(), 'cordon'),
    ];
    const before = await traces();
    const { error } = await sync(1);
    expect(error).to.include({ code, step: 'preflight' });
    expect(await traces()).to.eql(before);
    expect(await goSays()).to.equal(FETCHED);
    return error;
  }

  before(async () => {
    const servers = await newAuthority('Servers CA');
    signer = await newAuthority('Proxy CA');
    const { pem: cert, key } = await newServer([OUTSIDE], { by: servers });
    registry = createServer({ cert, key }, (_request, response) => response.writeHead(401).end());
    await once(registry.listen(0, '127.0.0.1'), 'listening');
    const address = `${OUTSIDE}:${(registry.address() as AddressInfo).port}`;
    url = `https://${address}/v2/`;
    const containers = [{ name: 'shop', image: `${address}/shop:1` }];
    await startPod(fleet(), podObject('shop', ownedBy(), { nodeName: 'win-2', containers }));

    const login = { user: 'svc', password: SECRET };
    proxyUrl = await fleet().inspectingProxy({ signer, serverCA: servers.pem, login });
    await ask(withPassword(SECRET));
    await trust(signer);
    await editInventory(fleet(), {
      'proxy.trustedCA': './ca.pem',
      'antrea.cleanup': 'off',
      'rollout.restartOnCaChange': false,
    });
  });

  after(() => registry.close().closeAllConnections());

  it('is said to be proved by diff --preflight, which also names what it could not test', async () => {
    const diff = await wproxy(fleet(), ['diff', '--preflight', ...ONLY_WIN_1]);
    expectExit(diff, 2);
    expect(diff.stdout).to.include(`Proved with the new settings: ${url}`);
    // 403, and not a failed lookup: the proxy refuses a name that is not the fleet's own.
    expect(diff.stdout).to.match(/Not tested: https:\/\/registry\.example\/v2\/ .*HTTP 403/);
  });

  it('is rolled out and reported as proved', async () => {
    const { status, preflight } = await sync(0);
    expect([status, preflight?.proved]).to.eql(['changed', [url]]);
    expect(preflight?.notTested.map((each) => each.url)).to.eql([FOREIGN]);
    expect(await goSays()).to.equal(FETCHED);
  });

  it('stops for a mistyped password, and so does doctor', async () => {
    await ask(withPassword(`${SECRET}x`));
    await expectStopped('proxy-credentials-refused');
    const { json } = await wproxyJson<DoctorResult>(fleet(), ['doctor', ...ONLY_WIN_1]);
    const checks = json.checks.filter(({ name }) => name.startsWith('proxy'));
    expect(checks.map(({ name, outcome }) => `${name}: ${outcome}`)).to.eql([
      'proxy in use: pass',
      'proxy: fail',
    ]);
  });

  it('lets doctor --url test what the node holds while the source is invalid', async () => {
    await ask('http://proxy.example:port');
    const doctor = await wproxyJson<UrlResult>(fleet(), ['doctor', '--url', url, ...ONLY_WIN_1]);
    expectExit(doctor, 0);
    expect(doctor.json.hosts?.[0].fetches[0]).to.include({ proxied: true });
    expect(doctor.json.warnings.join()).to.include('has a port that is not a number');
  });

  it('stops for a source that turns empty', async () => {
    await ask(null);
    const error = await expectStopped('proxy-check-failed');
    expect(error?.message).to.match(/without a proxy: .*host.*[^.]\. It works now, through 127/i);
    expect(error?.hint).to.include('source: none');
  });

  it('stops for a wrong CA', async () => {
    await ask(withPassword(SECRET));
    await trust(await newAuthority('Unrelated CA'));
    const error = await expectStopped('proxy-untrusted');
    expect(error?.message).to.include('issued by CN=Proxy CA');
    expect(error?.hint).to.include('proxy.ignoreRegistries');
  });

  describe('when it is forced, fails Go as the preflight said', () => {
    it('with the wrong CA, once the registry is ignored', async () => {
      await editInventory(fleet(), { 'proxy.ignoreRegistries': [OUTSIDE] });
      await sync(0);
      expect(await goSays()).to.include('certificate signed by unknown authority');
    });

    it('with no proxy, under source: none', async () => {
      await host().addRootCertificate(signer.der);
      await editInventory(fleet(), { proxy: { source: 'none' } });
      const { preflight } = await sync(0);
      const lost = preflight?.notTested.find((each) => each.url === url);
      expect(lost?.reason).to.include('source: none lets it go');
      expect(await goSays()).to.include('such host');
    });

    it('with the mistyped password, set by hand', async () => {
      await host().setMachineVariable('HTTPS_PROXY', withPassword(`${SECRET}x`));
      await host().restart();
      expect(await goSays()).to.include('Proxy Authentication Required');
    });
  });
});

import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect } from 'chai';
import { useFleet } from '../harness/fleet/mocha.js';
import { waitFor } from '../harness/fleet/wait.js';
import { LEDGER } from '../harness/sim/host/machine.js';
import { PROXY_CA, SECOND_CA } from '../harness/support/certificates.js';
import { failureOf } from '../harness/support/failures.js';
import { trySettings } from '../harness/support/trials.js';
import {
  ANTREA,
  EVERYTHING,
  identityOf,
  sampleLedger,
  useWindowsHost,
  variable,
  WRAPPER,
  writeOf,
} from '../harness/support/windows-host.js';

const PASSWORD = "a%23b$c'd&e%40OS%40";
const PROXY = `http://svc:${PASSWORD}@proxy.example:3128`;
const AWKWARD = '%OS% ‘$(exit)’ "ü" \\ 漢 😀\t`';

describe('a Windows host', () => {
  const fleet = useFleet();
  const host = useWindowsHost(fleet);
  const node = () => fleet().host('win-1');
  const logged = async (event: string) =>
    (await fleet().log()).filter((entry) => entry.host === 'win-1' && entry.event === event);

  it('is observed by one connection and one PowerShell, which write nothing', async () => {
    await host().connect();
    const facts = await host().observe(EVERYTHING);

    expect(await logged('ssh-connection')).to.have.length(1);
    expect(await logged('powershell')).to.have.length(1);
    expect(await node().readFile('C:\\Windows\\wproxy\\lock')).to.equal(null);
    expect(facts).to.include({ computerName: 'WIN-1', bootId: '1', ledger: null });
    expect(facts.kubeletServer).to.match(/^https?:\/\/127\.0\.0\.1:\d+$/);
    expect(facts.variables.get('PATH')?.kind).to.equal('ExpandString');
    expect(facts.variables.get('PATH')?.value).to.include('%SystemRoot%');
    const chains = facts.services.map(({ processes }) =>
      processes.map(({ launchedBy, name }) => [...launchedBy, name].join(' > ')),
    );
    expect(chains).to.eql([['nssm > kubelet'], ['containerd'], ['antrea-agent']]);
    expect(facts.antrea).to.eql({
      scriptExists: true,
      isHeldBack: false,
      installed: true,
      exposed: [],
      registration: 'absent',
      foreignScript: null,
      lastRun: null,
    });
  });

  it('stores values at once, gives them to services at a restart, and takes them away', async () => {
    await node().setMachineVariable('http_proxy', 'http://old.example', 'ExpandString');
    const first = await identityOf(host());
    const request = { services: ['kubelet', 'no-such-service'], antrea: null };
    const override = { service: 'kubelet', layer: 'AppEnvironmentExtra' } as const;
    await host().write(
      writeOf(first, {
        variables: [variable('HTTP_PROXY', PROXY), variable('AWKWARD', AWKWARD)],
        certificates: [PROXY_CA, SECOND_CA].map((ca) => ({ ...ca, present: true })),
        overrides: [{ ...override, entries: ['NO_PROXY=.svc', 'OTHER=a=b'] }],
      }),
    );

    const stale = await host().observe(request);
    expect(stale.variables.get('HTTP_PROXY')).to.eql({ value: PROXY, kind: 'String' });
    expect(stale.variables.get('AWKWARD')?.value).to.equal(AWKWARD);
    expect(stale.services[0].processes[0].environment?.has('AWKWARD')).to.equal(false);
    expect(stale.services[0].overrides[0].entries).to.eql(['NO_PROXY=.svc', 'OTHER=a=b']);
    expect(stale.services[1]).to.include({ name: 'no-such-service', installed: false });
    expect(stale.ledger).to.eql(sampleLedger('after'));

    await host().restart(first);
    await waitFor('a boot', async () => (await logged('boot')).length === 1);
    const fresh = await host().observe(request);
    expect(fresh.machine).to.equal(first.machine);
    expect(fresh.boot).not.to.equal(first.boot);
    expect(Object.fromEntries(fresh.services[0].processes[0].environment ?? [])).to.include({
      HTTP_PROXY: PROXY,
      NO_PROXY: '.svc',
      OTHER: 'a=b',
    });
    expect(await node().serviceEnvironment('kubelet')).to.include({ http_proxy: PROXY });
    expect([...fresh.rootCertificates]).to.include(PROXY_CA.thumbprint);

    await host().write(
      writeOf(fresh, {
        variables: ['HTTP_PROXY', 'NEVER_SET'].map((name) => ({ name, stored: null })),
        certificates: [{ ...PROXY_CA, present: false }],
        overrides: [{ ...override, entries: [] }],
      }),
    );
    expect(await node().machineVariables()).not.to.have.any.keys('http_proxy', 'HTTP_PROXY');
    expect(await node().serviceOverride('kubelet', override.layer)).to.equal(null);
    const roots = await node().rootCertificates();
    expect(roots).to.include(SECOND_CA.thumbprint).and.not.include(PROXY_CA.thumbprint);
    expect(JSON.stringify(await fleet().log())).not.to.include(PASSWORD);
  });

  it('refuses changes that are meant for another machine or boot', async () => {
    const real = await identityOf(host());
    const otherBoot = { ...real, boot: '0' };
    const otherMachine = { ...real, machine: 'WIN-9/0' };
    const values = { variables: [variable('HTTP_PROXY', PROXY)] };

    expect((await failureOf(host().write(writeOf(otherBoot, values)))).code).to.equal('wrong-boot');
    expect((await failureOf(host().restart(otherMachine))).code).to.equal('wrong-machine');
    const registering = host().setShutdownScript(otherBoot, ANTREA);
    expect((await failureOf(registering)).code).to.equal('wrong-boot');

    expect(await node().machineVariables()).not.to.have.property('HTTP_PROXY');
    expect(await node().readFile(LEDGER)).to.equal(null);
    expect(await node().shutdownScripts()).to.eql([]);
    expect(await logged('shutdown')).to.eql([]);
  });

  it('never takes an empty ledger file for no ledger', async () => {
    await node().writeFile(LEDGER, '');
    expect((await failureOf(host().observe(EVERYTHING))).code).to.equal('ledger-damaged');
  });

  it('runs the Antrea cleanup at shutdown only, beside a script of someone else', async () => {
    const ini = 'C:\\Windows\\System32\\GroupPolicy\\Machine\\Scripts\\psscripts.ini';
    const theirs = '[Shutdown]\r\n0CmdLine=C:\\ops\\flush.ps1\r\n0Parameters=-All\r\n';
    await node().writeFile(ini, theirs);
    const first = await identityOf(host());
    await host().setShutdownScript(first, ANTREA);

    expect((await node().shutdownScripts()).join().toLowerCase()).to.equal(WRAPPER);
    expect((await node().readFile(ini))?.toLowerCase()).to.include(`1cmdline=${WRAPPER}`);
    expect(await logged('antrea-cleanup')).to.eql([]);

    await node().restart();
    const [cleanup, ...more] = await logged('antrea-cleanup');
    expect([cleanup.detail, more]).to.eql(['-OVSRunMode container', []]);
    const facts = await host().observe(EVERYTHING);
    expect(facts.antrea).to.deep.include({
      registration: 'current',
      lastRun: { boot: first.boot, error: null },
    });

    await host().setShutdownScript(facts, null);
    expect(await node().shutdownScripts()).to.eql([]);
    expect(await node().readFile(WRAPPER)).to.equal(null);
    expect((await node().readFile(ini))?.replaceAll('\r', '')).to.equal(
      theirs.replaceAll('\r', ''),
    );
  });

  describe('probing a proxy', () => {
    const login = `Basic ${Buffer.from("svc:a#b$c'd&e@OS@").toString('base64')}`;
    const asked: string[] = [];
    const proxy = http.createServer((request, response) => {
      asked.push(request.url ?? '');
      const status = Number(request.url?.split('/').at(-1));
      response.writeHead(request.headers['proxy-authorization'] === login ? status : 407).end();
    });
    proxy.on('connect', (request, socket) => {
      asked.push(request.url ?? '');
      const status = request.headers['proxy-authorization'] === login ? 403 : 407;
      socket.on('error', () => undefined).end(`HTTP/1.1 ${status} No\r\n\r\n`);
    });
    const hangsUp = http.createServer().on('connection', (socket) => socket.destroy());
    const addressOf = (server: http.Server) =>
      `127.0.0.1:${(server.address() as AddressInfo).port}`;

    before(() =>
      Promise.all(
        [proxy, hangsUp].map((server) => once(server.listen(0, '127.0.0.1'), 'listening')),
      ),
    );
    after(() => [proxy, hangsUp].forEach((server) => server.close()));

    it('tells refused credentials from a dead proxy and from a failing URL', async () => {
      const at = addressOf(proxy);
      const proxyUrl = `http://svc:${PASSWORD}@${at}`;
      const through = (HTTP_PROXY: string, ...checkUrls: string[]) => ({
        variables: { HTTP_PROXY, HTTPS_PROXY: null, NO_PROXY: null },
        checkUrls,
        certificates: [],
      });
      const trials = [
        through(proxyUrl),
        through(`http://svc:WrongHeron7@${at}`),
        through(`http://${addressOf(hangsUp)}`),
        through(proxyUrl, `http://${at}/204`, `http://${at}/302`),
        through(proxyUrl, `http://${at}/200`, `http://${at}/503`),
      ];
      const problems = (await trySettings(host(), ...trials)).map(({ problem }) => problem);

      expect(problems.map((problem) => problem?.code)).to.eql([
        undefined,
        'proxy-credentials-refused',
        'proxy-unreachable',
        undefined,
        'proxy-check-failed',
      ]);
      expect(problems[4]?.message).to.equal(`http://${at}/503 through ${at}: HTTP 503`);
      expect(asked.filter((target) => !target.startsWith('http:'))).to.eql([at, at]);
      expect(problems.join()).not.to.match(/WrongHeron7|a%23b/);
    });
  });
});

import { expect } from 'chai';
import { doctor, type Setup } from '../../../src/commands/doctor/doctor.js';
import { checkProxies } from '../../../src/commands/doctor/proxy.js';
import { combineDesired } from '../../../src/plan/desired.js';
import { hashOf } from '../../../src/plan/revision.js';
import { serialise } from '../../../src/state/format.js';
import { WproxyError } from '../../../src/support/errors.js';
import type { HostFacts, ProbeRequest } from '../../../src/windows/types.js';
import { inventoryWith } from '../../faults/settings.js';
import { LEASES, hold, PROXY } from '../../harness/support/cluster.js';
import { useFolder } from '../inventory/support.js';
import { World } from '../kubernetes/world.js';

const URL = 'http://proxy.example:3128';
const REVOKED = btoa('svc:revoked');
const KUBELET = {
  name: 'kubelet',
  installed: true,
  processes: [{ name: 'kubelet', pid: 4, launchedBy: [], environment: new Map() }],
  overrides: [],
};

/** A host that answers with these facts, or fails with this code. */
function member(name: string, answer: Partial<HostFacts> | string = {}) {
  const observe = async (): Promise<HostFacts> => {
    if (typeof answer === 'string') throw new WproxyError(answer, answer, 'Mend it.');
    return {
      ...{ machine: name, computerName: name, boot: '1', bootId: '1', powerShellVersion: '5.1' },
      ...{ variables: new Map(), rootCertificates: new Set(), services: [KUBELET] },
      ...{ intermediateCertificates: new Set(), winhttp: { proxy: '', bypass: '' } },
      ...{
        kubeletServer: 'https://api.example:6443',
        antrea: null,
        ledger: null,
        otherServices: [],
      },
      ...answer,
    };
  };
  const windows = {
    observe,
    connect: async () => {},
    probe: async ({ attempts }: ProbeRequest) => ({
      results: attempts.map(({ host, request }) => ({
        stage: 'proxy' as const,
        status: request.includes(REVOKED) ? 407 : host === 'proxy.example' ? 200 : 503,
        ...{ problem: null, head: '', chains: [] },
      })),
      ...{ roots: [], intermediates: [], now: new Date().toISOString() },
    }),
    close() {},
  };
  return { name, address: `${name}.example`, port: 22, user: 'admin', node: null, windows };
}

describe('doctor', () => {
  const { load } = useFolder();
  const variables = { HTTP_PROXY: URL, HTTPS_PROXY: URL, NO_PROXY: '.example,.svc,.local' };
  const desiredWith = (changed = {}) =>
    combineDesired(
      { env: [], serviceOverrides: 'report' },
      {
        variables: { ...variables, ...changed },
        certificates: [],
        checkUrls: [],
        warnings: [],
      },
    );
  let world: World;
  let wasHalted: boolean | undefined;
  let hosts: ReturnType<typeof member>[];
  beforeEach(() => {
    world = new World(2);
    hosts = [member('win-1'), member('win-2')];
  });

  /** The checks that do not pass. */
  async function findings(setup: Partial<Setup> = {}, proxy = '') {
    const { cluster, clock } = world;
    const inventory = await load(`proxy: { httpProxy: '${URL}'${proxy} }\nhosts: [win-1]`);
    const { checks, result, halted } = await world.run(
      doctor({
        ...{ inventory, clock, parallel: 4, report() {} },
        cluster: async () => cluster,
        lock: async () =>
          cluster.lease({ namespace: 'kube-system', name: 'wproxy', durationMs: 1 }),
        desired: async () => desiredWith(),
        namedObjects: async () => [{ cluster, ref: PROXY }],
        withHosts: (work) => work({ hosts, allHosts: hosts }),
        ...setup,
      }),
    );
    expect(result === 'failed').to.equal(checks.some(({ outcome }) => outcome === 'fail'));
    wasHalted = halted;
    return checks
      .filter(({ outcome }) => outcome !== 'pass')
      .map(({ outcome, name, subject }) => [outcome, name, subject].filter(Boolean).join(' '));
  }

  it('finds nothing wrong with a fleet that has only drifted, and writes nothing', async () => {
    expect(await findings()).to.eql([]);
    expect(wasHalted).to.equal(false);
    const writes = world.sent.filter(({ method }) => method !== 'GET');
    expect(writes.filter(({ path }) => !path.endsWith('selfsubjectaccessreviews'))).to.eql([]);
  });

  it('fails on each missing permission, and only warns of optional ones', async () => {
    world.sim.authorize = ({ verb, resource }) =>
      !['patch', 'watch'].includes(verb) && !['namespaces', 'proxies'].includes(resource);
    expect(await findings()).to.eql([
      'warn permission get namespaces "kube-system"',
      'warn permission watch nodes',
      'fail permission patch nodes',
      'warn permission patch leases.coordination.k8s.io "wproxy" in kube-system',
      'fail permission get proxies.config.openshift.io "cluster"',
      'warn permission list proxies.config.openshift.io "cluster"',
      'warn permission watch proxies.config.openshift.io "cluster"',
    ]);
  });

  it('is silent about a Node that another inventory keeps', async () => {
    hosts = [member('win-1')];
    expect(await findings()).to.eql(['warn nodes']);
    world.admin('PATCH', '/api/v1/nodes/win-2', {
      metadata: { labels: { 'wproxy/revision': 'a1' } },
    });
    expect(await findings()).to.eql([]);
  });

  it('fails for a Lease that is missing and cannot be created', async () => {
    world.admin('POST', LEASES, { metadata: { name: 'wproxy-history' } });
    world.sim.authorize = ({ verb, resource }) => `${verb} ${resource}` !== 'create leases';
    expect(await findings()).to.eql([
      'fail permission create leases.coordination.k8s.io "wproxy" in kube-system',
    ]);
  });

  for (const [code, name] of Object.entries({
    'not-administrator': 'administrator',
    'powershell-too-old': 'PowerShell',
    'constrained-language': 'PowerShell',
    'ledger-damaged': 'ledger',
    'ssh-command-refused': 'SSH',
  })) {
    it(`lists ${code} under ${name}`, async () => {
      hosts[0] = member('win-1', code);
      expect(await findings()).to.eql([`fail ${name} win-1`]);
    });
  }

  it('goes on to the hosts when the cluster and the source fail', async () => {
    world.intercept = () => 503;
    hosts[1] = member('win-2', 'not-administrator');
    const desired = () => Promise.reject(new WproxyError('source-invalid', '', ''));
    expect(await findings({ desired })).to.eql([
      'fail cluster',
      'fail source',
      'fail administrator win-2',
    ]);
  });

  it('goes on to the hosts when the pods cannot be listed', async () => {
    world.intercept = ({ path }) => (path.startsWith('/api/v1/pods') ? 503 : undefined);
    hosts[1] = member('win-2', 'not-administrator');
    expect(await findings()).to.eql(['fail administrator win-2', 'warn proxy']);
  });

  it('finds two hosts that are one machine, and the Node that this leaves out', async () => {
    hosts[1] = member('other', { machine: 'win-1', computerName: 'win-1' });
    expect(await findings()).to.eql(['fail match other', 'warn nodes']);
  });

  it('only warns of an excluded node that is down, and does not miss it', async () => {
    const metadata = { annotations: { 'wproxy/exclude': 'true' } };
    world.admin('PATCH', '/api/v1/nodes/win-2', { metadata });
    hosts[1] = member('win-2', 'ssh-unreachable');
    expect(await findings()).to.eql(['warn SSH win-2']);
    hosts.pop();
    expect(await findings()).to.eql([]);
  });

  it('fails on a stopped service', async () => {
    hosts[0] = member('win-1', { services: [{ ...KUBELET, processes: [] }] });
    expect(await findings()).to.eql(['fail services win-1']);
  });

  describe('with what the services hold', () => {
    const holding = (name: string, values: Record<string, string>) => ({
      ...KUBELET,
      name,
      processes: [{ ...KUBELET.processes[0], environment: new Map(Object.entries(values)) }],
    });

    it('fails on a revoked password in one service, even if the source cannot be read', async () => {
      const revoked = holding('containerd', { HTTPS_PROXY: URL.replace('//', '//svc:revoked@') });
      hosts[1] = member('win-2', { services: [holding('kubelet', variables), revoked] });
      expect(await findings()).to.eql(['fail proxy in use win-2']);
      const desired = () => Promise.reject(new WproxyError('source-invalid', '', ''));
      expect(await findings({ desired })).to.eql(['fail source', 'fail proxy in use win-2']);
    });

    it('advises a sync only if the wanted settings fetched a URL and would reach the service', async () => {
      const HTTP_PROXY = URL.replace('//', '//svc:revoked@');
      const entries = [`HTTP_PROXY=${HTTP_PROXY}`];
      const override = { layer: 'Environment', registryValue: 'Environment', entries } as const;
      const checkUrls = ['http://registry.test/v2/'];
      for (const [urls, overrides, alignOverrides, advised] of [
        [checkUrls, [], false, true],
        [[], [], false, false],
        [checkUrls, [override], false, false],
        [checkUrls, [override], true, true],
      ] as const) {
        const { windows } = member('win-1', {
          services: [{ ...holding('kubelet', { HTTP_PROXY }), overrides }],
        });
        const wanted = desiredWith();
        const desired = { ...wanted, alignOverrides, proxy: { ...wanted.proxy, checkUrls: urls } };
        const [inUse] = await checkProxies(windows, await windows.observe(), {
          inventory: inventoryWith(),
          desired,
          destinations: { checkUrls: urls, registries: [], warnings: [] },
        });
        expect(inUse.outcome).to.equal('fail');
        expect(inUse.hint?.includes('Run wproxy sync')).to.equal(advised);
      }
    });

    it('says that it tried nothing where no process is read', async () => {
      const writtenSince = { variables: false, overrides: false };
      const processes = [{ ...KUBELET.processes[0], environment: null, writtenSince }];
      hosts[0] = member('win-1', { services: [{ ...KUBELET, processes }] });
      expect(await findings()).to.eql(['warn proxy in use win-1']);
    });

    it('only warns of a value that it cannot try', async () => {
      hosts[0] = member('win-1', { services: [holding('kubelet', { HTTP_PROXY: 'http://' })] });
      expect(await findings()).to.eql(['warn proxy in use win-1']);
    });

    it('only warns where a node cannot get out because it has no proxy yet', async () => {
      const wanted = desiredWith();
      const proxy = { ...wanted.proxy, checkUrls: ['http://registry.test/v2/'] };
      hosts[0] = member('win-1', { services: [holding('kubelet', variables)] });
      const desired = async () => ({ ...wanted, proxy });
      expect(await findings({ desired })).to.eql(['warn proxy in use win-2']);
    });
  });

  it('warns of a WinHTTP proxy that differs', async () => {
    hosts[0] = member('win-1', { winhttp: { proxy: 'old.example:8080', bypass: '' } });
    expect(await findings()).to.eql(['warn settings win-1']);
  });

  it("fails where NO_PROXY misses the cloud's metadata address", async () => {
    world.admin('PATCH', '/api/v1/nodes/win-1', { spec: { providerID: 'aws:///a/i-1' } });
    expect(await findings()).to.eql(['fail coverage']);
  });

  it('fails on a proxied API server, unless that is allowed', async () => {
    const desired = async () => desiredWith({ NO_PROXY: '.svc,.local' });
    expect(await findings({ desired })).to.eql(['fail API server']);
    expect(await findings({ desired }, ', allowProxiedApiServer: true')).to.eql([]);
  });

  it('fails on a halt of these settings, only lists another, and warns of a held lock', async () => {
    const halt = (revision: string) => ({
      revisions: [revision],
      host: 'win-1',
      cause: '',
      since: '',
    });
    const lock = await world.run(hold(world.cluster, 'cron'));
    const halts = [halt(hashOf(desiredWith())), halt('other')];
    await world.run(lock.updateNotes(() => ({ halts: serialise({ halts }) })));
    expect(await findings()).to.eql(['fail rollout', 'warn rollout']);
    expect(wasHalted).to.equal(true);
    await world.run(lock.release());
  });

  for (const [phase, outcome] of Object.entries({ restarting: 'warn', stuck: 'fail', x: 'fail' })) {
    it(`gives ${outcome} for an open turn in the phase ${phase}`, async () => {
      const turn = serialise({
        ...{ host: 'win-1', goal: 'sync', phase, owner: '', since: '', revision: '', machine: '' },
        ...{ boot: '', staleBootIds: [], services: [], stoppedServices: [] },
        ...{ wasReady: true, cordoned: true, holdsAutoscaler: true },
      });
      const metadata = { annotations: { 'wproxy/turn': turn } };
      world.admin('PATCH', '/api/v1/nodes/win-1', { metadata });
      expect(await findings()).to.eql([`${outcome} rollout`]);
    });
  }
});

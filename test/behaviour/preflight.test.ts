import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect } from 'chai';
import { kubeconfig } from '../harness/fleet/files.js';
import { useFleet } from '../harness/fleet/mocha.js';
import { editInventory, wproxyJson } from '../harness/support/cli.js';
import { admin, PROXY_PATH } from '../harness/support/cluster.js';
import { expectUntouched } from '../harness/support/evidence.js';

const PASSWORD = 'PlantedHeron7';

describe('preflight', () => {
  const fleet = useFleet({ reset: 'once' });
  const servers: Server[] = [];
  const visits: string[] = [];
  let site: string, hangsUp: string, wantsLogin: string;

  async function listen(server: Server) {
    servers.push(server);
    server.on('connection', (socket) => socket.on('error', () => undefined));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return `127.0.0.1:${(server.address() as AddressInfo).port}`;
  }

  const through = (address: string) => ({
    httpsProxy: `http://svc:${PASSWORD}@${address}`,
    noProxy: ['10.96.0.1'],
  });

  /** Runs a sync that must stop before any write. */
  async function refusal(proxy: object) {
    await editInventory(fleet(), { proxy });
    const { code, json, stdout, stderr } = await wproxyJson(fleet(), ['sync', '--limit', 'win-1']);
    expect(code, stdout).to.equal(1);
    expect(stdout + stderr).not.to.include(PASSWORD);
    await expectUntouched(fleet(), 'win-1');
    return { ...json.error, warnings: json.warnings, onHost: json.hosts[0].error };
  }

  before(async () => {
    const demand = 'HTTP/1.1 407 Proxy Authentication Required\r\n\r\n';
    hangsUp = await listen(createServer().on('connect', (_request, socket) => socket.destroy()));
    wantsLogin = await listen(
      createServer().on('connect', (_request, socket) => socket.end(demand)),
    );
    site = await listen(
      createServer(({ url = '' }, response) => {
        visits.push(url);
        response.writeHead(url === '/up' ? 200 : 503).end();
      }),
    );
  });

  after(() => {
    for (const server of servers) server.close().closeAllConnections();
  });

  it('stops for a proxy that does not answer, and warns of uncovered names', async () => {
    const { code, onHost, warnings } = await refusal(through(hangsUp));
    expect([code, onHost?.step]).to.eql(['proxy-unreachable', 'preflight']);
    expect(onHost?.message).to.include(hangsUp);
    expect(warnings.join()).to.include('add .svc and .cluster.local');
  });

  it('stops if the kubernetes Service would be reached through the proxy', async () => {
    const { code, hint } = await refusal({ ...through(hangsUp), noProxy: [] });
    expect(code).to.equal('api-server-proxied');
    expect(hint).to.include('extraNoProxy: [10.96.0.1]');
  });

  it('stops for a proxy that refuses the credentials', async () => {
    const { code, onHost } = await refusal(through(wantsLogin));
    expect(code).to.equal('proxy-credentials-refused');
    expect(onHost?.message).to.include('HTTP 407');
  });

  it("fetches OpenShift's readinessEndpoints and checkUrls, and names the one that fails", async () => {
    await admin(fleet(), 'PATCH', PROXY_PATH, {
      spec: { readinessEndpoints: [`http://${site}/up`] },
    });
    const { code, onHost } = await refusal({
      source: 'openshift',
      checkUrls: [`http://${site}/down`],
    });
    expect(code).to.equal('proxy-check-failed');
    expect(onHost?.message).to.include(`http://${site}/down`).and.include('HTTP 503');
    expect([...new Set(visits)]).to.have.members(['/up', '/down']);
  });

  describe("when the kubelet's kubeconfig names the API server", () => {
    // The proxy is dead, so its error shows that a run got past this check.
    const proxy = () => ({ ...through(hangsUp), noProxy: ['0.0.0.0/0'] });

    before(() => {
      const text = kubeconfig({ server: 'https://api.cluster.example:6443', token: 'kubelet' });
      return fleet().host('win-1').writeFile('C:\\k\\kubeconfig', text);
    });

    it('stops if only a range could cover that name, and gives the entry to add', async () => {
      const { code, hint } = await refusal(proxy());
      expect(code).to.equal('api-server-proxied');
      expect(hint).to.include('Add api.cluster.example to proxy.extraNoProxy');
    });

    for (const remedy of [
      { extraNoProxy: ['api.cluster.example'] },
      { allowProxiedApiServer: true },
    ]) {
      it(`goes on with ${Object.keys(remedy)}`, async () => {
        expect((await refusal({ ...proxy(), ...remedy })).code).to.equal('proxy-unreachable');
      });
    }
  });
});

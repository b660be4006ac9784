import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { expect } from 'chai';
import { requiredPermissions } from '../../src/kubernetes/permissions.js';
import type { Cluster, Permission } from '../../src/kubernetes/types.js';
import { readKubeconfig } from '../harness/fleet/api.js';
import { useFleet } from '../harness/fleet/mocha.js';
import { waitFor } from '../harness/fleet/wait.js';
import { labExtras } from '../harness/lab/extras.js';
import { kubectl } from '../harness/lab/kubectl.js';
import { startSocksProxy } from '../harness/sim/socks-proxy.js';
import { PROXY_CA } from '../harness/support/certificates.js';
import {
  acquire,
  admin,
  connectCluster,
  drainOptions,
  hold,
  LEASE,
  PROXY,
  PROXY_PATH,
  refusal,
  watching,
  writeKubeconfig,
} from '../harness/support/cluster.js';
import { STRICT } from '../harness/support/workloads.js';

const RBAC = '/apis/rbac.authorization.k8s.io/v1';

describe('the real API server', () => {
  const fleet = useFleet({ reset: 'once' });
  const opened: Cluster[] = [];
  afterEach(() => opened.splice(0).forEach((cluster) => cluster.close()));

  /** As the fleet's admin, with these changes to the kubeconfig. */
  async function connect(cluster: object = {}, user: object = {}) {
    const { dir } = fleet();
    const { server, token, ca = '' } = await readKubeconfig(join(dir, 'kubeconfig'));
    const entry = { server, 'certificate-authority-data': btoa(ca), ...cluster };
    opened.unshift(await connectCluster(await writeKubeconfig(dir, entry, { token, ...user })));
    return opened[0];
  }

  it('is refused under another CA or name, and refuses a wrong token', async () => {
    const otherCa = await connect({ 'certificate-authority-data': btoa(PROXY_CA.pem) });
    expect((await refusal(otherCa.identity(), 'api-error')).message).to.include('No trusted TLS');
    const otherName = await connect({ 'tls-server-name': 'other.example' });
    expect((await refusal(otherName.identity(), 'api-error')).message).to.include('other.example');
    await refusal((await connect({}, { token: 'wrong' })).identity(), 'api-unauthorized');
  });

  it('says that an object, a resource, a version or a whole API group is not there', async () => {
    const cluster = await connect();
    expect(await cluster.node('absent')).to.equal(null);
    for (const absent of [
      { name: 'absent' },
      { resource: 'images' },
      { apiVersion: 'config.openshift.io/v9' },
      { apiVersion: 'absent.example/v1' },
      { apiVersion: 'v1', resource: 'configmaps', namespace: 'absent' },
    ]) {
      await refusal(cluster.getObject({ ...PROXY, ...absent }), 'api-not-found');
    }
  });

  it('is reached through proxy-url, and still verified', async () => {
    const url = await labExtras(fleet()).startProxy({ user: 'svc', password: 'planted' });
    const through = { 'proxy-url': url.replace('//', '//svc:planted@') };
    expect(await (await connect(through)).windowsNodes()).to.have.length(3);
    const otherCa = { ...through, 'certificate-authority-data': btoa(PROXY_CA.pem) };
    await refusal((await connect(otherCa)).identity(), 'api-error');
    const anonymous = await connect({ 'proxy-url': url });
    expect((await refusal(anonymous.identity(), 'api-unavailable')).message).to.include('407');
  });

  it('is reached by its address through a SOCKS proxy, and still verified', async () => {
    const proxy = await startSocksProxy();
    const through = { 'proxy-url': proxy.url };
    expect(await (await connect(through)).windowsNodes()).to.have.length(3);
    // The proxy takes every address to mean 127.0.0.1, and the certificate lacks this one.
    const server = opened[0].server.replace('127.0.0.1', '127.0.0.2');
    const error = await refusal((await connect({ ...through, server })).identity(), 'api-error');
    expect(error.message).to.include('IP: 127.0.0.2');
    proxy.stop();
  });

  it('is shown a client certificate, directly and through a proxy', async () => {
    const [cert, key] = ['client.crt', 'client.key'].map((name) => join(fleet().dir, name));
    const request =
      'req -x509 -newkey rsa:2048 -nodes -subj /CN=ops -addext subjectAltName=IP:127.0.0.1';
    execFileSync('openssl', [...request.split(' '), '-keyout', key, '-out', cert], {
      stdio: 'pipe',
    });
    // The lab's API server takes tokens only, so this one stands in for it.
    const tls = { cert: readFileSync(cert), key: readFileSync(key), ca: readFileSync(cert) };
    const object = { apiVersion: PROXY.apiVersion, kind: 'Proxy', metadata: { name: PROXY.name } };
    const server = createServer({ ...tls, requestCert: true }, (_, reply) =>
      reply.end(JSON.stringify(object)),
    );
    await once(server.unref().listen(0, '127.0.0.1'), 'listening');
    const direct = {
      server: `https://127.0.0.1:${(server.address() as AddressInfo).port}`,
      'certificate-authority-data': tls.ca.toString('base64'),
    };
    const proxy = await labExtras(fleet()).startProxy({ user: 'a', password: 'b' });
    const user = { 'client-certificate': 'client.crt', 'client-key': 'client.key' };
    for (const entry of [direct, { ...direct, 'proxy-url': proxy.replace('//', '//a:b@') }]) {
      expect(await (await connect(entry, user)).getObject(PROXY)).to.deep.equal(object);
    }
    await refusal((await connect(direct)).getObject(PROXY), 'api-error');
    server.close();
  });

  for (const [flaw, authority, leaf] of [
    ['nsCertType', 'keyUsage=keyCertSign', 'nsCertType=client'],
    ['purpose', 'keyUsage=keyCertSign', 'extendedKeyUsage=clientAuth'],
    ['name', 'nameConstraints=excluded;IP:127.0.0.0/255.0.0.0', 'extendedKeyUsage=serverAuth'],
  ]) {
    it(`has its certificate blamed when OpenSSL refuses its ${flaw}`, async () => {
      const { dir } = fleet();
      const issue = (name: string, more: string) => {
        const request = `req -x509 -newkey ed25519 -nodes -subj /CN=${name} -keyout ${name}.key -out ${name}.crt ${more}`;
        execFileSync('openssl', request.split(' '), { cwd: dir, stdio: 'pipe' });
        const [cert, key] = ['crt', 'key'].map((end) => readFileSync(join(dir, `${name}.${end}`)));
        return { cert, key };
      };
      const ca = issue('ca', `-addext ${authority}`).cert.toString('base64');
      const signed = '-CA ca.crt -CAkey ca.key -addext subjectAltName=IP:127.0.0.1';
      const server = createServer(issue('api', `${signed} -addext ${leaf}`));
      await once(server.unref().listen(0, '127.0.0.1'), 'listening');
      const address = `https://127.0.0.1:${(server.address() as AddressInfo).port}`;
      const cluster = await connect({ server: address, 'certificate-authority-data': ca });
      const { hint } = await refusal(cluster.identity(), 'api-error');
      expect(hint).to.include("OpenSSL refuses the server's certificate");
      server.close();
    });
  }

  it('lets exactly one of several runs create the Lease and hold it', async () => {
    const runs = [await connect(), await connect(), await connect()];
    const results = await Promise.all(runs.map((run, n) => acquire(run, `run-${n}`, 6000)));
    expect(results.filter((result) => 'held' in result)).to.have.length(1);
    for (const result of results) if ('held' in result) await result.held.release();
    await admin(fleet(), 'DELETE', LEASE);
  });

  it('lets a user with exactly the listed permissions do everything', async () => {
    const cluster = await connect({}, { as: 'least' });
    const permissions = requiredPermissions('kube-system');
    for (const permission of permissions) expect(await cluster.allows(permission)).to.equal(false);
    await refusal(cluster.windowsNodes(), 'api-forbidden');
    for (const [index, permission] of permissions.entries()) {
      await grant('least', `least-${index}`, permission);
      await waitFor(permission.purpose, () => cluster.allows(permission));
    }

    const watch = watching(cluster, 'windows-nodes');
    await cluster.identity();
    await cluster.drainBlockers(['win-1'], STRICT);
    const held = await hold(cluster, 'least');
    await held.confirm();
    const node = await cluster.updateNode('win-1', () => ({ unschedulable: true }));
    await cluster.drain('win-1', drainOptions());
    await cluster.recordEvent(node, {
      type: 'Normal',
      reason: 'Drained',
      message: 'no pod is left',
    });
    await Promise.all([held.release(), watch.stop()]);
    expect(watch).to.deep.include({ changes: 1, errors: [] });
    const { output } = await kubectl(fleet(), 'describe', 'node', 'win-1');
    expect(output).to.match(/Normal +Drained +\w+ +wproxy +no pod is left/);
  });

  it('can restart without a watch missing a change or the lock being lost', async () => {
    const cluster = await connect();
    const held = await hold(cluster, 'run', 300_000);
    const [proxy, nodes] = [watching(cluster, PROXY), watching(cluster, 'windows-nodes')];
    await waitFor('both watches', () => proxy.changes + nodes.changes === 2);
    const restarted = labExtras(fleet()).restartApiServer();
    await waitFor('the outage', () => proxy.errors.length > 0);
    await Promise.all([restarted, held.confirm()]);
    await admin(fleet(), 'PATCH', `${PROXY_PATH}/status`, { status: { noProxy: '.new.example' } });
    await waitFor('the change', () => proxy.changes === 2);
    await admin(fleet(), 'DELETE', '/api/v1/nodes/win-3');
    await waitFor('the deletion', () => nodes.changes >= 2);
    await Promise.all([held.release(), proxy.stop(), nodes.stop()]);
    expect([proxy.changes, nodes.changes, held.lost.aborted]).to.deep.equal([2, 2, false]);
  });

  async function grant(user: string, name: string, permission: Permission) {
    const { verb, group, resource, subresource, namespace } = permission;
    const rule = {
      verbs: [verb],
      apiGroups: [group],
      resources: [subresource ? `${resource}/${subresource}` : resource],
      resourceNames: permission.name ? [permission.name] : [],
    };
    await admin(fleet(), 'POST', `${RBAC}/clusterroles`, { metadata: { name }, rules: [rule] });
    const bindings = namespace ? `namespaces/${namespace}/rolebindings` : 'clusterrolebindings';
    await admin(fleet(), 'POST', `${RBAC}/${bindings}`, {
      metadata: { name },
      roleRef: { kind: 'ClusterRole', name },
      subjects: [{ kind: 'User', name: user }],
    });
  }
});

import { randomBytes } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect } from 'chai';
import type { HistoryResult } from '../../src/results/history.js';
import { historyNote } from '../../src/state/history-note.js';
import { useFleet } from '../harness/fleet/mocha.js';
import {
  applyManifests,
  deleteManifests,
  DEPLOY,
  kubectlOutput,
  useAccount,
} from '../harness/lab/accounts.js';
import { PROXY_CA } from '../harness/support/certificates.js';
import { editInventory, wproxy, wproxyJson } from '../harness/support/cli.js';
import { admin, LEASE, PROXY_PATH } from '../harness/support/cluster.js';
import { plantPassword } from '../harness/support/scenes.js';
import { startWatch } from '../harness/support/watch.js';

describe('the manifests in deploy/', () => {
  const fleet = useFleet({ reset: 'once' });

  const mustKubectl = (...args: string[]) => kubectlOutput(fleet(), ...args);
  const logInAs = (account: string) => useAccount(fleet(), account);

  const disruptions = async () =>
    (await fleet().log())
      .filter(({ event }) => ['cordon', 'boot', 'uncordon'].includes(event))
      .map(({ host, event }) => `${host} ${event}`);

  const history = async () => (await wproxyJson<HistoryResult>(fleet(), ['history'])).json.runs;
  const noise = () => randomBytes(375).toString('base64');

  /** Returns the newest run of the history afterwards. */
  async function haltAndResume() {
    for (const args of [['halt'], ['resume', '--reason', 'mended']]) {
      expect((await wproxyJson(fleet(), args)).json).to.deep.include({
        result: 'changed',
        warnings: [],
      });
    }
    return (await history())[0];
  }

  before('apply them', async () => {
    const files = ['rbac', 'source-openshift', 'source-configmap', 'cronjob', 'watch'];
    await applyManifests(fleet(), files);
    const { uid } = (await admin(fleet(), 'GET', '/api/v1/namespaces/kube-system')).metadata;
    await editInventory(fleet(), { 'cluster.expect': uid });
  });

  after('delete them', () => deleteManifests(fleet()));

  it('let wproxy-read find the drift', async () => {
    await logInAs('wproxy-read');
    const { code, json } = await wproxyJson(fleet(), ['diff']);
    expect(json.hosts.map(({ status }) => status)).to.eql(['drift', 'drift', 'drift']);
    expect(json.warnings).to.eql([]);
    expect(code).to.equal(2);
  });

  it('keep wproxy-read from syncing', async () => {
    await logInAs('wproxy-read');
    const { code, json } = await wproxyJson(fleet(), ['sync', '--limit', 'win-1']);
    expect(json.error?.code).to.equal('api-forbidden');
    expect(code).to.equal(1);
    expect(await disruptions()).to.eql([]);
    expect(await fleet().host('win-1').shutdownScripts()).to.eql([]);
    expect(await fleet().host('win-1').machineVariables()).not.to.have.property('HTTPS_PROXY');
  });

  it('let wproxy-sync drain, restart and verify a node, with Events', async () => {
    await logInAs('wproxy-sync');
    const { code, json, stderr } = await wproxyJson(fleet(), ['sync', '--limit', 'win-1']);
    expect(code, stderr + JSON.stringify(json)).to.equal(0);
    expect(json.warnings).to.eql([]);
    expect(await disruptions()).to.eql(['win-1 cordon', 'win-1 boot', 'win-1 uncordon']);
    const { httpsProxy } = (await admin(fleet(), 'GET', PROXY_PATH)).status;
    const held = await fleet().host('win-1').serviceEnvironment('kubelet');
    expect(held).to.include({ HTTPS_PROXY: httpsProxy });
    expect(await mustKubectl('get', 'events', '-n', 'default')).to.include('ProxyDone');
  });

  it('let wproxy-sync watch the source', async () => {
    await logInAs('wproxy-sync');
    const watch = startWatch(fleet(), ['--limit', 'win-1', '--max-restarts', '0']);
    try {
      await watch.result(1);
      // This gives up long before the interval would start another run.
      const { desired } = await watch.after(() => plantPassword(fleet()), 'deferred');
      expect(desired.HTTP_PROXY).to.include('svc:***@');
    } finally {
      await watch.stop();
    }
  });

  it('leave doctor nothing to warn of', async () => {
    await logInAs('wproxy-sync');
    const { code, stdout } = await wproxy(fleet(), ['doctor', '--limit', 'win-1']);
    expect(stdout)
      .to.match(/^ok +permission/m)
      .and.not.to.match(/^(?!ok)\w+ +permission/m);
    expect(code, stdout).to.equal(0);
  });

  it('let wproxy-sync archive the history, and wproxy-read read all of it', async () => {
    await logInAs('wproxy-sync');
    const run = await haltAndResume();
    // Random text does not compress, so this much of it fills the lock's note.
    const runs = Array.from({ length: 45 }, (_, id) => ({ ...run, id: `${id}`, reason: noise() }));
    const annotations = {
      'wproxy/history': historyNote({ runs: [...(await history()), ...runs], archived: false }),
    };
    await admin(fleet(), 'PATCH', LEASE, { metadata: { annotations } });
    await haltAndResume();
    const { metadata } = await admin(fleet(), 'GET', `${LEASE}-history`);
    expect(metadata.annotations['wproxy/history']).to.have.length.above(16_000);
    await logInAs('wproxy-read');
    const all = await history();
    expect(all).to.have.length.at.least(50);
    expect(all).to.containSubset([{ command: 'sync', hosts: [{ name: 'win-1', restarts: 1 }] }]);
  });

  it('keep recent history with the released roles, which know no archive', async () => {
    for (const name of ['wproxy-read', 'wproxy-sync']) {
      const path = `/apis/rbac.authorization.k8s.io/v1/clusterroles/${name}`;
      const rules = JSON.stringify((await admin(fleet(), 'GET', path)).rules);
      const narrowed = JSON.parse(rules.replace(',"wproxy-history"', ''));
      await admin(fleet(), 'PATCH', path, { rules: narrowed });
    }
    await logInAs('wproxy-sync');
    expect(await haltAndResume()).to.include({ command: 'resume', reason: 'mended' });
    expect((await history()).length).to.be.below(50);
  });

  it("keep the lock's notes when they are applied again", async () => {
    await logInAs('wproxy-sync');
    await mustKubectl('annotate', 'lease', 'wproxy', '-n', 'kube-system', 'wproxy/resumed=now');
    const before = await admin(fleet(), 'GET', LEASE);
    await mustKubectl('apply', '-f', join(DEPLOY, 'rbac.yaml'));
    expect(await admin(fleet(), 'GET', LEASE)).to.eql(before);
  });

  it("need no right to a Cluster's Secret when trustedCA stands in", async () => {
    const variables = [
      { name: 'proxy', value: { httpsProxy: 'http://proxy.example:3128' } },
      { name: 'trust', value: { additionalTrustedCAs: [{ name: 'proxy' }] } },
    ];
    await admin(fleet(), 'POST', '/apis/cluster.x-k8s.io/v1beta1/namespaces/wproxy/clusters', {
      apiVersion: 'cluster.x-k8s.io/v1beta1',
      kind: 'Cluster',
      metadata: { name: 'prod' },
      spec: { topology: { variables } },
    });
    const rule = { apiGroups: ['cluster.x-k8s.io'], resources: ['clusters'], verbs: ['get'] };
    const patch = JSON.stringify([{ op: 'add', path: '/rules/-', value: rule }]);
    await mustKubectl('patch', 'role', 'wproxy-source', '-n', 'wproxy', '--type=json', '-p', patch);
    await logInAs('wproxy-read');

    await editInventory(fleet(), { proxy: { source: 'capi', name: 'prod', namespace: 'wproxy' } });
    const { error } = (await wproxyJson(fleet(), ['config'])).json;
    expect(error?.code).to.equal('api-forbidden');
    expect(error?.message).to.include('prod-user-trusted-ca-secret');

    await writeFile(join(fleet().dir, 'proxy-ca.pem'), PROXY_CA.pem);
    await editInventory(fleet(), { 'proxy.trustedCA': './proxy-ca.pem' });
    const { code, json } = await wproxyJson(fleet(), ['config']);
    expect(json.warnings.join()).to.include('prod-user-trusted-ca-secret');
    expect(code).to.equal(0);
    await mustKubectl('delete', 'clusters.cluster.x-k8s.io', 'prod', '-n', 'wproxy');
  });
});

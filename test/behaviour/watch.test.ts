import { readFile, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect } from 'chai';
import { useFleet } from '../harness/fleet/mocha.js';
import { editInventory, wproxyJson } from '../harness/support/cli.js';
import { admin, PROXY_PATH } from '../harness/support/cluster.js';
import { expectExit, ONLY_WIN_1, setProxy, wanted } from '../harness/support/scenes.js';
import { startWatch } from '../harness/support/watch.js';

const CONFIG_MAPS = '/api/v1/namespaces/default/configmaps';
const NO_PROXY_AT_ALL = { httpProxy: null, httpsProxy: null, noProxy: null };

describe('wproxy watch', () => {
  const fleet = useFleet();
  let watch: ReturnType<typeof startWatch> | undefined;
  const start = (...args: string[]) => (watch = startWatch(fleet(), [...ONLY_WIN_1, ...args]));
  const shutdowns = async () => (await fleet().log()).filter(({ event }) => event === 'shutdown');
  const kubelet = () => fleet().host('win-1').serviceEnvironment('kubelet');

  beforeEach(() => editInventory(fleet(), { 'antrea.cleanup': 'off', 'rollout.settle': '0s' }));
  afterEach(() => watch?.stop());

  it('rolls out a new proxy and its removal, and nothing for an unrelated change', async () => {
    const values = await wanted(fleet());
    await setProxy(fleet(), NO_PROXY_AT_ALL);
    const watch = start('--metrics-file', 'watch.prom');
    expect(await watch.result(1)).to.include({ schemaVersion: 1, result: 'in-sync' });

    const { HTTP_PROXY: httpProxy, HTTPS_PROXY: httpsProxy, NO_PROXY: noProxy } = values;
    await watch.after(() => setProxy(fleet(), { httpProxy, httpsProxy, noProxy }), 'changed');
    expect(await kubelet()).to.include(values);

    const label = { metadata: { labels: { team: 'network' } } };
    await watch.after(() => admin(fleet(), 'PATCH', PROXY_PATH, label), 'in-sync');
    expect(await shutdowns()).to.have.length(1);

    await watch.after(() => setProxy(fleet(), NO_PROXY_AT_ALL), 'changed');
    expect(await kubelet()).not.to.have.any.keys(values);
    expect(await shutdowns()).to.have.length(2);

    expectExit(await watch.stop(), 0);
    expect(await readFile(join(fleet().dir, 'watch.prom'), 'utf8')).to.include('wproxy_restarts 1');
  });

  it('outlasts a missing inventory, refused credentials and a missing source', async () => {
    const [inventory, kubeconfig] = ['inventory.yaml', 'kubeconfig'].map((name) =>
      join(fleet().dir, name),
    );
    const credentials = await readFile(kubeconfig, 'utf8');
    await editInventory(fleet(), { proxy: { source: 'configmap', name: 'proxy' } });
    await writeFile(kubeconfig, credentials.replace(/token: .*/, 'token: expired'));
    await rename(inventory, `${inventory}.away`);

    const watch = start('--quiet');
    expect((await watch.result(1)).error?.code).to.equal('file-missing');
    await rename(`${inventory}.away`, inventory);
    expect((await watch.result(2)).error?.code).to.equal('api-unauthorized');
    await writeFile(kubeconfig, credentials);
    expect((await watch.result(3)).error?.code).to.equal('api-not-found');
    const configMap = { metadata: { name: 'proxy' }, data: { HTTP_PROXY: '', HTTPS_PROXY: '' } };
    await admin(fleet(), 'POST', CONFIG_MAPS, configMap);
    expect((await watch.result(4)).result).to.equal('in-sync');
  });

  it('follows the source to another CA ConfigMap, and watches nothing else', async () => {
    await setProxy(fleet(), NO_PROXY_AT_ALL);
    const watch = start('--verbose');
    await watch.result(1);
    const trustedCA = { spec: { trustedCA: { name: 'next-ca' } } };
    const { error } = await watch.after(
      () => admin(fleet(), 'PATCH', PROXY_PATH, trustedCA),
      'failed',
    );
    expect(error?.message).to.include('openshift-config/next-ca');

    const { stderr } = await watch.stop();
    const watched = [...stderr.matchAll(/\/(\w+\?\w+Selector=[^&]*)&watch=true/g)];
    expect([...new Set(watched.map(([, what]) => decodeURIComponent(what)))]).to.have.members([
      'nodes?labelSelector=kubernetes.io/os=windows',
      'proxies?fieldSelector=metadata.name=cluster',
      'configmaps?fieldSelector=metadata.name=next-ca',
    ]);
  });

  it('refuses an interval that has no unit, or is zero', async () => {
    for (const interval of ['10', '0s']) {
      const { code, json } = await wproxyJson(fleet(), ['watch', '--interval', interval]);
      expect([code, json.error?.code]).to.eql([1, 'usage']);
    }
  });
});

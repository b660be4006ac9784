/** Runs the commands of docs/scheduling.md. The lab has no Docker: image.test.ts uses buildah. */
import { existsSync, readFileSync } from 'node:fs';
import { cp, mkdtemp, readFile, symlink, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { expect } from 'chai';
import { parse, parseAllDocuments } from 'yaml';
import type { DoctorResult } from '../../src/report/types.js';
import { KEY_FILE } from '../harness/fleet/files.js';
import { useFleet } from '../harness/fleet/mocha.js';
import { DEPLOY, kubectlOutput } from '../harness/lab/accounts.js';
import { freePort, run, startServer } from '../harness/lab/processes.js';
import { BIN, editInventory, wproxyJson } from '../harness/support/cli.js';
import { admin, LEASES } from '../harness/support/cluster.js';
import { leaseOf } from '../harness/support/evidence.js';
import { startReceiver } from '../harness/support/receiver.js';

const PAGE = readFileSync(join(DEPLOY, '..', 'docs', 'scheduling.md'), 'utf8');
const BLOCKS = [...PAGE.matchAll(/^```\w+\n([^]*?)^```/gm)].map(([, text]) => text);
const NAMESPACE = 'windows-proxy';

function block(holding: string): string {
  const found = BLOCKS.filter((text) => text.includes(holding));
  expect(found, holding).to.have.length(1);
  return found[0];
}

describe('docs/scheduling.md', () => {
  const fleet = useFleet({ reset: 'once' });
  const kubectl = (...args: string[]) => kubectlOutput(fleet(), ...args);
  let dir: string, env: NodeJS.ProcessEnv;

  const sh = (script: string, more = {}) =>
    run('sh', ['-ec', script], { cwd: dir, env: { ...env, ...more } });
  const localised = (text: string) =>
    text.replace(/\/(etc|var\/lib)\/wproxy|\/usr\/local\/bin/g, dir);
  const built = async () =>
    parseAllDocuments(await kubectl('kustomize', dir)).map((each) => each.toJS());

  before("make the page's folder, for one host that is in sync", async () => {
    dir = await mkdtemp(join(fleet().dir, 'gitops-'));
    await cp(DEPLOY, join(dir, 'deploy'), { recursive: true });
    const files = {
      'inventory.yaml': 'inventory.yaml',
      known_hosts: 'known_hosts',
      kubeconfig: 'kubeconfig',
      id_ed25519: KEY_FILE,
    };
    for (const [to, from] of Object.entries(files))
      await cp(join(fleet().dir, from), join(dir, to));
    const { hosts, ssh } = parse(await readFile(join(dir, 'inventory.yaml'), 'utf8'));
    const added = parse(block('# inventory.yaml'));
    await editInventory(
      { dir },
      {
        ...{ ...added, ssh: { ...ssh, ...added.ssh }, hosts: hosts.slice(0, 1) },
        ...{ proxy: { source: 'none' }, 'antrea.cleanup': 'off' },
      },
    );
    const receiver = await startReceiver();
    await writeFile(join(dir, 'webhook'), receiver.url);
    await receiver.stop();
    await writeFile(join(dir, 'kustomization.yaml'), block('# kustomization.yaml'));
    await symlink(BIN, join(dir, 'wproxy'));
    env = {
      HOME: dir,
      PATH: [dir, fleet().dir, dirname(process.execPath), process.env.PATH].join(':'),
    };
  });

  after(() => sh('kubectl delete --ignore-not-found -k .'));

  it('gives watch the namespace, the image and the inventory of its overlay', async () => {
    expect(await sh(block('kubectl apply'))).not.to.match(/warning/i);
    const get = async (...what: string[]) =>
      JSON.parse(await kubectl('get', '-n', NAMESPACE, '-o', 'json', ...what));
    const { items } = await get('deployments,cronjobs');
    expect(items.map(({ kind }) => kind)).to.eql(['Deployment']);
    const { containers, volumes } = items[0].spec.template.spec;
    expect(block('docker push')).to.include(`push ${containers[0].image}\n`);
    const [{ configMap }, { secret }] = volumes[0].projected.sources;
    expect((await get('configmap', configMap.name)).data).to.have.keys(
      'inventory.yaml',
      'known_hosts',
    );
    expect((await get('secret', secret.name)).data).to.have.keys('id_ed25519', 'webhook');
    expect(await leaseOf(fleet())).to.equal(undefined);
  });

  it("leaves that namespace's account every right, and a halt outlasts applying it again", async () => {
    const token = (await kubectl('create', 'token', 'wproxy-sync', '-n', NAMESPACE)).trim();
    const kubeconfig = await readFile(join(dir, 'kubeconfig'), 'utf8');
    await writeFile(join(dir, 'kubeconfig'), kubeconfig.replace(/token: .*/, `token: ${token}`));
    const { checks } = (await wproxyJson<DoctorResult>({ dir }, ['doctor'])).json;
    const rights = checks.filter(({ name }) => name === 'permission');
    expect(rights.map(({ subject }) => subject).join()).to.include('create leases');
    expect(rights.filter(({ outcome }) => outcome !== 'pass')).to.eql([]);

    await sh('wproxy halt; kubectl apply -k .');
    expect((await wproxyJson({ dir }, ['status'])).json.halted).to.equal(true);
    await sh('wproxy resume');
  });

  it("has an upgrade step in the changelog that marks the released manifests' Leases", async () => {
    const changelog = await readFile(join(DEPLOY, '..', 'CHANGELOG.md'), 'utf8');
    const [step] = /kubectl .*annotate lease.*\n.*/.exec(changelog) ?? [''];
    await kubectl(
      'delete',
      'lease',
      '--ignore-not-found',
      '-n',
      'kube-system',
      'wproxy',
      'wproxy-history',
    );
    for (const name of ['wproxy', 'wproxy-history'])
      await admin(fleet(), 'POST', LEASES, { metadata: { name } });
    await sh(step);
    expect((await leaseOf(fleet()))?.metadata.annotations).to.eql({
      'kustomize.toolkit.fluxcd.io/prune': 'disabled',
    });
  });

  it('swaps watch for the CronJob, and adds the PodMonitor', async () => {
    const overlay = block('# kustomization.yaml');
    const build = (resources: string) =>
      writeFile(
        join(dir, 'kustomization.yaml'),
        overlay.replace(/^resources: .*/m, resources),
      ).then(built);
    try {
      const objects = await build(block('deploy/cronjob.yaml'));
      expect(objects.map(({ kind }) => kind)).not.to.include('Deployment');
      const { metadata, spec } = objects.find(({ kind }) => kind === 'CronJob');
      expect(metadata.namespace).to.equal(NAMESPACE);
      expect(JSON.stringify(spec)).to.include('registry.corp.example');

      const monitored = await build('resources: [deploy, deploy/prometheus/pod-monitor.yaml]');
      const [
        monitor,
        {
          spec: { template },
        },
      ] = ['PodMonitor', 'Deployment'].map((wanted) =>
        monitored.find(({ kind }) => kind === wanted),
      );
      expect(monitor.metadata.namespace).to.equal(NAMESPACE);
      expect(template.metadata.labels).to.include(monitor.spec.selector.matchLabels);
      expect(template.spec.containers[0].ports[0].name).to.equal(
        monitor.spec.podMetricsEndpoints[0].port,
      );
    } finally {
      await writeFile(join(dir, 'kustomization.yaml'), overlay);
    }
  });

  it("keeps the Leases' names in the roles when the overlay renames its own objects", async () => {
    const overlay = block('# kustomization.yaml');
    const more = 'namePrefix: a-\n';
    await writeFile(join(dir, 'kustomization.yaml'), overlay + more);
    const objects = await built().finally(() =>
      writeFile(join(dir, 'kustomization.yaml'), overlay),
    );
    const names = objects
      .flatMap(({ rules = [] }) => rules)
      .flatMap(({ resources, resourceNames }) => (resources[0] === 'leases' ? resourceNames : []));
    expect([...new Set(names)]).to.eql(['wproxy', 'wproxy-history']);
  });

  it("runs the service's command", async () => {
    const address = `127.0.0.1:${await freePort()}`;
    const [, command] = /^ExecStart=(.*)/m.exec(localised(block('ExecStart'))) ?? [];
    const service = startServer(
      fleet().dir,
      'service',
      command.replace(':9464', address).split(' '),
      env,
    );
    const metrics = () =>
      fetch(`http://${address}/metrics`).then(
        (answer) => answer.text(),
        () => '',
      );
    await service
      .until(async () => (await metrics()).includes('result{cluster="prod",status="in-sync"} 1'))
      .finally(() => service.stop('SIGTERM'));
  });

  it("runs the crontab's commands, which share a metrics file", async () => {
    const lines = localised(block('/etc/cron.d')).replace(/^PATH=.*/m, 'set -a');
    await sh(lines.replace(/^\S+ \* \* \* \* wproxy /gm, ''));
    expect(await readFile(join(dir, 'wproxy.prom'), 'utf8'))
      .to.match(/^wproxy_last_success_timestamp_seconds\S+ [1-9]/m)
      .and.to.match(/^wproxy_doctor_last_success_timestamp_seconds\S+ [1-9]/m);
  });

  it("runs CI's step, which leaves no secret behind", async () => {
    const [KUBECONFIG_TEXT, SSH_KEY] = ['kubeconfig', 'id_ed25519'].map((name) =>
      readFileSync(join(dir, name), 'utf8'),
    );
    await sh(block('GITHUB_STEP_SUMMARY'), {
      KUBECONFIG_TEXT,
      SSH_KEY,
      GITHUB_STEP_SUMMARY: 'summary.md',
    });
    expect(await readFile(join(dir, 'summary.md'), 'utf8')).to.include('1 in sync');
    expect(existsSync(join(dir, 'id_ed25519'))).to.equal(false);
  });
});

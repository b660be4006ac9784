/** Runs the image as a kubelet would run the pods of deploy/. */
import { existsSync, readFileSync } from 'node:fs';
import { chmod, mkdir, mkdtemp, readFile, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect } from 'chai';
import { parse } from 'yaml';
import type { FleetResult } from '../../src/results/types.js';
import { readKubeconfig } from '../harness/fleet/api.js';
import { KEY_FILE } from '../harness/fleet/files.js';
import { useFleet } from '../harness/fleet/mocha.js';
import { waitFor } from '../harness/fleet/wait.js';
import { applyManifests, deleteManifests, DEPLOY, kubectlOutput } from '../harness/lab/accounts.js';
import { buildImage, type Image, removeImage } from '../harness/lab/container-image.js';
import { type ContainerSpec, runContainer } from '../harness/lab/container.js';
import { freePort } from '../harness/lab/processes.js';
import { startPrometheus } from '../harness/lab/prometheus.js';
import { editInventory } from '../harness/support/cli.js';
import { countOf, leaseOf } from '../harness/support/evidence.js';
import { startGuardedWayOut } from '../harness/support/guarded-way-out.js';
import { startReceiver } from '../harness/support/receiver.js';
import { ONLY_WIN_1, SECRET, wanted } from '../harness/support/scenes.js';

const SERVICE_ACCOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';

const cronJob = parse(readFileSync(join(DEPLOY, 'cronjob.yaml'), 'utf8'));
const pod = cronJob.spec.jobTemplate.spec.template.spec;

describe('the container image', () => {
  const fleet = useFleet({ reset: 'once' });
  let dir: string, image: Image, spec: ContainerSpec;

  /** As a kubelet lays one out: each name is a link into a folder that it can swap. */
  async function projectedVolume(files: Record<string, string>): Promise<string> {
    const volume = await mkdtemp(join(dir, 'volume-'));
    const data = join(volume, '..data');
    await mkdir(data, { recursive: true });
    for (const folder of [volume, data]) await chmod(folder, 0o755);
    for (const [file, text] of Object.entries(files)) {
      await writeFile(join(data, file), text);
      await chmod(join(data, file), pod.volumes[0].projected.defaultMode ?? 0o644);
      await symlink(join('..data', file), join(volume, file));
    }
    return volume;
  }

  before('build it', async function () {
    this.timeout(30 * 60_000);
    dir = await mkdtemp(join(tmpdir(), 'wproxy-image-'));
    image = await buildImage(dir);
  });

  async function specOf({ serviceAccountName, containers: [container] }): Promise<ContainerSpec> {
    const namespace = 'wproxy';
    const account = [serviceAccountName, '-n', namespace];
    const token = (await kubectlOutput(fleet(), 'create', 'token', ...account)).trim();
    const { server, ca = '' } = await readKubeconfig(join(fleet().dir, 'kubeconfig'));
    const { hostname, port } = new URL(server);

    await editInventory(fleet(), { cluster: undefined });
    const config: Record<string, string> = {};
    for (const name of ['inventory.yaml', 'known_hosts', KEY_FILE, 'ca.pem']) {
      const path = join(fleet().dir, name);
      if (existsSync(path)) config[name] = await readFile(path, 'utf8');
    }

    const { securityContext: security } = container;
    return {
      command: [...(container.command ?? image.config.Entrypoint), ...container.args],
      env: { KUBERNETES_SERVICE_HOST: hostname, KUBERNETES_SERVICE_PORT: port },
      mounts: {
        [container.volumeMounts[0].mountPath]: await projectedVolume(config),
        [SERVICE_ACCOUNT]: await projectedVolume({ token, 'ca.crt': ca, namespace }),
      },
      dropAllCapabilities: security.capabilities.drop.includes('ALL'),
      readOnlyRoot: security.readOnlyRootFilesystem,
      noNewPrivileges: !security.allowPrivilegeEscalation,
    };
  }

  before('apply the manifests, and prepare the pod', async () => {
    await applyManifests(fleet(), ['rbac', 'source-openshift', 'cronjob']);
    spec = await specOf(pod);
  });

  after('remove it', () => dir && removeImage(dir));
  after('delete the manifests', () => deleteManifests(fleet()));

  const runInPod = (...command: string[]) => runContainer(dir, image, { ...spec, command });

  async function runJob(...flags: string[]): Promise<FleetResult> {
    const { code, output } = await runInPod(...spec.command, ...ONLY_WIN_1, ...flags, '-o', 'json');
    expect(code, output).to.equal(0);
    return JSON.parse(/^\{$[^]*^\}$/m.exec(output)?.[0] ?? output);
  }

  it('shows the help when it is given no command', async () => {
    const { code, output } = await runInPod(...image.config.Entrypoint, ...image.config.Cmd);
    expect(output).to.include('Usage: wproxy');
    expect(code).to.equal(0);
  });

  it('runs without root, without capabilities, and on a read-only root', async () => {
    // Kubernetes can check runAsNonRoot only against a number.
    expect(image.config.User).to.match(/^[1-9]\d*(:\d+)?$/);
    const { output } = await runInPod('sh', '-c', 'cat /proc/self/status; touch /tmp/probe');
    expect(output).to.match(new RegExp(`^Uid:(\\s+${parseInt(image.config.User)}){4}$`, 'm'));
    expect(output).to.match(/^CapBnd:\s+0+$/m);
    expect(output).to.match(/^NoNewPrivs:\s+1$/m);
    // Every user may write to /tmp, so only the mount can refuse.
    expect(output).to.include("'/tmp/probe': Read-only file system");
  });

  it('holds no source, build tool or inlined library', async () => {
    const { output } = await runInPod('ls', '-A', '/opt/wproxy', '/opt/wproxy/node_modules');
    const names = output.split('\n');
    expect(names).to.include.members(['dist', 'scripts', 'ssh2']);
    for (const name of ['src', 'build.js', 'esbuild', 'typescript', 'commander', 'zod']) {
      expect(names).not.to.include(name);
    }
  });

  it('holds wproxy in at most 30 MB', async () => {
    const { code, output } = await runInPod('du', '-sk', '/opt/wproxy');
    expect(code, output).to.equal(0);
    const bytes = 1024 * parseInt(output);
    console.log(`      wproxy takes ${(bytes / 1e6).toFixed(1)} MB of the image`);
    expect(bytes).to.be.at.most(30_000_000);
  });

  it('counts a deferred sync as a Job that succeeded', async () => {
    expect(await runJob('--max-restarts', '0')).to.include({ result: 'deferred' });
  });

  it("drains, restarts and verifies a node with the service account's token", async () => {
    expect(await runJob()).to.deep.include({ result: 'changed', warnings: [] });
    const steps = (await fleet().log())
      .filter(({ event }) => ['cordon', 'boot', 'uncordon'].includes(event))
      .map(({ host, event }) => `${host} ${event}`);
    expect(steps).to.eql(['win-1 cordon', 'win-1 boot', 'win-1 uncordon']);
    const { HTTPS_PROXY } = await wanted(fleet());
    expect(await fleet().host('win-1').serviceEnvironment('kubelet')).to.include({ HTTPS_PROXY });
  });

  it('has watch tell the webhook and Prometheus of a revoked password, and of its end', async () => {
    await fleet().reset();
    await kubectlOutput(fleet(), 'apply', '--warnings-as-errors', '-k', DEPLOY);
    expect(await leaseOf(fleet())).to.equal(undefined);
    const [wayOut, receiver] = [await startGuardedWayOut(fleet()), await startReceiver()];
    await editInventory(fleet(), { name: 'prod', 'notify.webhook': receiver.url });
    const deployment = await kubectlOutput(fleet(), 'get', 'deploy/wproxy', '-nwproxy', '-ojson');
    const watchPod = JSON.parse(deployment).spec.template.spec;
    const watch = await specOf(watchPod);

    // The container shares this machine's network, so it gets a loopback address.
    const address = `127.0.0.1:${await freePort()}`;
    const command = [...watch.command, ...ONLY_WIN_1, '--listen', address, '--interval', '3s'];
    const rules = join(DEPLOY, 'prometheus', 'alerts.yaml');
    const prometheus = await startPrometheus(fleet().dir, rules, address);
    const stop = new AbortController();
    const ended = runContainer(dir, image, { ...watch, command }, stop.signal);

    const firing = async () =>
      (await prometheus.query('ALERTS{alertstate="firing"}')).map((it) => it.alertname);
    const probe = () =>
      fetch(`http://${address}${watchPod.containers[0].livenessProbe.httpGet.path}`);
    const sees = (query: string) =>
      waitFor(query, async () => (await prometheus.query(query)).length > 0, 300_000);
    try {
      await sees('wproxy_last_run_result{cluster="prod",status="in-sync"} == 1');
      expect(receiver.take().map(({ event }) => event)).to.eql(['started', 'finished']);
      expect(await firing()).to.eql([]);

      await wayOut.revoke();
      await sees('ALERTS{alertname="WproxyProxyFailing",alertstate="firing",cluster="prod"}');
      await sees(`wproxy_last_run_timestamp_seconds > ${Date.now() / 1000}`);
      const [failed, ...more] = receiver.take();
      expect([failed.event, failed.problem?.code, more]).to.eql([
        'failed',
        'proxy-credentials-refused',
        [],
      ]);
      expect(failed.text).to.include('win-1').and.not.to.include(SECRET);
      expect((await probe()).status).to.equal(200);

      await wayOut.restore();
      await waitFor('the alert to clear', async () => (await firing()).length === 0);
      await sees('wproxy_last_run_result{status="in-sync"} == 1');
      expect(receiver.take().map(({ event }) => event)).to.eql(['recovered']);
      expect(await countOf(fleet(), 'boot')).to.equal(1);
    } catch (error) {
      stop.abort();
      throw new Error(`${error}\n${(await ended).output}`, { cause: error });
    } finally {
      stop.abort();
      wayOut.stop();
      await Promise.all([prometheus.stop(), receiver.stop()]);
    }
    expect((await ended).code).to.equal(0);
  });
});

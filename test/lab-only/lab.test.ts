import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { appendFile, mkdtemp, readdir, readFile, readlink, rm } from 'node:fs/promises';
import { createServer, get } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect } from 'chai';
import { apiClient, readKubeconfig } from '../harness/fleet/api.js';
import { downFleet, upFleet } from '../harness/fleet/client.js';
import { statePath } from '../harness/fleet/ledger.js';
import { useFleet } from '../harness/fleet/mocha.js';
import { machineGuid } from '../harness/fleet/objects.js';
import { waitFor } from '../harness/fleet/wait.js';
import { labExtras } from '../harness/lab/extras.js';
import { NSSM, POWERSHELL, SLEEPER } from '../harness/lab/image.js';
import { runPowerShell, runSsh } from '../harness/lab/powershell.js';
import { PROXY_CA } from '../harness/support/certificates.js';

const PROXY = '/apis/config.openshift.io/v1/proxies/cluster';
const PODS = '/api/v1/namespaces/default/pods';

describe('the lab', () => {
  const fleet = useFleet();
  const host = () => fleet().host('win-1');
  const powerShell = (script) => runPowerShell(fleet(), 'win-1', script);
  const ssh = (command, input?) => runSsh(fleet(), 'win-1', command, input);
  const read = async (path) => (await fleet().api('GET', path)).body;
  const events = async () => (await fleet().log()).map(({ event }) => event);
  const logged = (event) => waitFor(event, async () => (await events()).includes(event));
  const kubectl = async (...args) =>
    (await promisify(execFile)(join(fleet().dir, 'kubectl'), args)).stdout.trim();

  async function nodeState() {
    const { status } = await read('/api/v1/nodes/win-1');
    return { bootId: status.nodeInfo.bootID, ready: status.conditions[0].status };
  }

  describe('SSH', () => {
    it('hands quotes, input and the exit code over, and logs what ran', async () => {
      expect(await ssh('echo "a  b"& exit 7')).to.eql({
        code: 7,
        stdout: '"a  b"\r\n',
        stderr: '',
      });
      const count = 'powershell.exe -NoProfile -Command "(-join $input).Length"';
      expect((await ssh(count, `${'x'.repeat(200_000)}\n`)).stdout.trim()).to.equal('200000');
      expect(await events()).to.eql(['ssh-connection', 'ssh-connection', 'powershell']);
      expect((await fleet().log())[2].detail).to.contain('"(-join $input).Length"');
    });

    it('honours DefaultShell', async () => {
      await powerShell(`
        [Microsoft.Win32.Registry]::SetValue(
          'HKEY_LOCAL_MACHINE\\SOFTWARE\\OpenSSH', 'DefaultShell', '${POWERSHELL}')`);
      expect((await ssh('"a$(6 * 7)"')).stdout.trim()).to.equal('a42');
      expect(await powerShell("'é'")).to.equal('é');
    });

    it('forwards to another node', async () => {
      const args = ['-F', join(fleet().dir, 'ssh_config'), '-J', 'win-1', 'win-2'];
      const { stdout } = await promisify(execFile)('ssh', [...args, 'echo %COMPUTERNAME%']);
      expect(stdout.trim()).to.equal('WIN-2');
    });

    it('can be taken down', async () => {
      await host().misbehave({ sshDown: true });
      expect((await ssh('exit 0')).stderr).to.contain('Connection refused');
      await host().misbehave({});
      expect((await ssh('exit 0')).code).to.equal(0);
    });
  });

  describe('a host', () => {
    it("keeps its user's files to itself", async () => {
      await powerShell('$null = New-Item $PROFILE -Force');
      expect(await runPowerShell(fleet(), 'win-2', 'Test-Path $PROFILE')).to.equal('False');
    });

    it('has its own identity, and the services of a node', async () => {
      const report = await runPowerShell(
        fleet(),
        'win-2',
        `[Environment]::MachineName
         (Get-ItemProperty HKLM:\\SOFTWARE\\Microsoft\\Cryptography).MachineGuid
         (Get-Process containerd).Parent.Name
         (Get-Process kubelet).Parent.Name
         $agent = [ServiceProcess.ServiceController]::new('antrea-agent')
         $agent.Stop()
         $agent.WaitForStatus('Stopped', '0:0:30')
         "$($agent.Status)"`,
      );
      expect(report.split('\n')).to.eql(['WIN-2', machineGuid(2), 'services', 'nssm', 'Stopped']);
    });

    it('gives services a new variable only at the next boot', async () => {
      const value = 'a"b\\c é %41';
      await host().setMachineVariable('SAMPLE', value);
      await host().setMachineVariable('EXPANDED', '%SystemDrive%', 'ExpandString');
      expect(await host().machineVariables()).to.deep.include({
        SAMPLE: { value, kind: 'String' },
        EXPANDED: { value: '%SystemDrive%', kind: 'ExpandString' },
      });
      expect(await host().serviceEnvironment('kubelet')).not.to.have.property('SAMPLE');
      await host().restart();
      for (const service of ['kubelet', 'containerd']) {
        expect(await host().serviceEnvironment(service)).to.include({ SAMPLE: value });
      }
    });

    it('layers service overrides as Windows and NSSM do', async () => {
      await host().setMachineVariable('A', 'machine');
      await host().setServiceOverride('containerd', 'Environment', ['B=service']);
      await host().setServiceOverride('kubelet', 'AppEnvironment', ['B=app', 'C=app']);
      await host().setServiceOverride('kubelet', 'AppEnvironmentExtra', ['C=extra']);
      expect(await host().serviceOverride('kubelet', 'AppEnvironment')).to.eql(['B=app', 'C=app']);
      expect(await host().serviceOverride('kubelet', 'Environment')).to.equal(null);
      await host().restart();
      expect(await host().serviceEnvironment('containerd')).to.include({
        A: 'machine',
        B: 'service',
      });
      const kubelet = await host().serviceEnvironment('kubelet');
      expect(kubelet).to.include({ B: 'app', C: 'extra' }).and.not.to.have.property('A');
    });

    it('runs chains built from its stand-in programs', async () => {
      const chain = await powerShell(`
        'outer', 'inner' | ForEach-Object { Copy-Item ${SLEEPER} "C:\\k\\$_.exe" }
        Set-Content C:\\k\\start.ps1 'C:\\k\\outer.exe -- C:\\k\\inner.exe | Out-Null'
        $null = sc.exe create chain binPath= ${NSSM}
        $key = New-Item HKLM:\\SYSTEM\\CurrentControlSet\\Services\\chain\\Parameters
        Set-ItemProperty $key.PSPath Application ${POWERSHELL}
        Set-ItemProperty $key.PSPath AppParameters '-NoProfile -File C:\\k\\start.ps1'
        [ServiceProcess.ServiceController]::new('chain').Start()
        while (-not (Test-Path C:\\lab\\environment\\inner)) { Start-Sleep -Milliseconds 200 }
        for ($it = Get-Process inner; $it.Name -ne 'services'; $it = $it.Parent) { $it.Name }`);
      expect(chain.split('\n')).to.eql(['inner', 'outer', 'pwsh', 'powershell', 'nssm']);
    });

    it('keeps a root certificate over a restart', async () => {
      expect(await host().rootCertificates()).not.to.include(PROXY_CA.thumbprint);
      await host().addRootCertificate(PROXY_CA.der);
      await host().restart();
      expect(await host().rootCertificates()).to.include(PROXY_CA.thumbprint);
    });
  });

  describe('a restart', () => {
    it('runs shutdown scripts, drops connections and publishes the new boot', async () => {
      const script = 'C:\\k\\antrea\\Clean-AntreaNetwork.ps1';
      const held = ssh('powershell.exe -NoProfile -Command Start-Sleep 600');
      const codes = await powerShell(`
        $key = 'HKEY_LOCAL_MACHINE\\SOFTWARE\\Microsoft\\Windows\\CurrentVersion\\Group Policy\\State\\Machine\\Scripts\\Shutdown\\0\\0'
        [Microsoft.Win32.Registry]::SetValue($key, 'Script', '${script}')
        [Microsoft.Win32.Registry]::SetValue($key, 'Parameters', '-OVSRunMode container')
        foreach ($flags in '/r /t 600', '/r /t 0', '/a', '/a') {
          & $env:SystemRoot\\System32\\shutdown.exe $flags.Split(' ')
          $LASTEXITCODE
        }`);
      expect(codes.split('\n')).to.eql(['0', '1190', '0', '1116']);
      expect(await host().shutdownScripts()).to.eql([script]);

      expect((await ssh('shutdown.exe /r /t 2 /d p:4:1 /c "a test"')).code).to.equal(0);
      expect((await held).code).to.equal(255);
      await waitFor('the new boot', async () => (await nodeState()).bootId === '2');
      const log = (await fleet().log()).slice(-4);
      expect(log.map(({ event }) => event)).to.eql(['antrea-cleanup', 'shutdown', 'boot', 'ready']);
      expect(log[0].detail).to.equal('-OVSRunMode container');
    });

    it('leaves Ready stale while the host is down, and applies policy at boot', async () => {
      await host().misbehave({ neverReturns: true });
      await ssh('shutdown.exe /r /t 1');
      await logged('shutdown');
      expect(await nodeState()).to.eql({ bootId: '1', ready: 'True' });

      await host().misbehave({ policyAtBoot: { SAMPLE: 'poison' }, notReadyWhenHolding: 'poison' });
      await waitFor('the new boot', async () => (await nodeState()).bootId === '2');
      expect(await nodeState()).to.eql({ bootId: '2', ready: 'False' });
      expect(await events()).not.to.include('ready');
    });
  });

  describe('the cluster', () => {
    it('lets kubectl drain a node, and logs the cordon', async () => {
      await kubectl('drain', 'win-1', '--ignore-daemonsets', '--timeout=120s');
      const { items } = await read(`${PODS}?fieldSelector=spec.nodeName=win-1`);
      expect(items.map(({ metadata }) => metadata.labels.app)).to.eql(['node-agent']);
      await kubectl('uncordon', 'win-1');
      await logged('uncordon');
      expect(await events()).to.eql(['cordon', 'uncordon']);
    });

    it('refuses an eviction beyond the budget', async () => {
      await kubectl('cordon', 'win-1', 'win-2', 'win-3');
      const statuses = [];
      for (const { metadata } of (await read(`${PODS}?labelSelector=app=web`)).items) {
        const eviction = { apiVersion: 'policy/v1', kind: 'Eviction', metadata };
        const reply = await fleet().api('POST', `${PODS}/${metadata.name}/eviction`, eviction);
        statuses.push(reply.status);
      }
      expect(statuses).to.eql([201, 429, 429]);
    });

    it('issues tokens that RBAC limits, valid over a restart of the API server', async () => {
      await kubectl('create', 'serviceaccount', 'nobody');
      const token = await kubectl('create', 'token', 'nobody');
      await labExtras(fleet()).restartApiServer();
      const admin = await readKubeconfig(join(fleet().dir, 'kubeconfig'));
      expect((await apiClient({ ...admin, token })('GET', PODS)).status).to.equal(403);
    });

    it('names a proxy that reaches loopback, and starts one that demands credentials', async () => {
      const origin = createServer((_, response) => response.writeHead(204).end());
      await once(origin.listen(0, '127.0.0.1'), 'listening');
      async function statusThrough(proxy, credentials, address = '127.0.0.1') {
        const path = `http://${address}:${origin.address().port}/`;
        const headers = { 'Proxy-Authorization': `Basic ${btoa(credentials)}` };
        const [response] = await once(get(proxy, { path, headers, agent: false }), 'response');
        return response.resume().statusCode;
      }
      try {
        const strict = await labExtras(fleet()).startProxy({ user: 'svc', password: 'right' });
        expect(await statusThrough((await read(PROXY)).status.httpProxy, 'any:one')).to.equal(204);
        expect(await statusThrough(strict, 'svc:right')).to.equal(204);
        // The same server, spelt in a way that the proxy's allow list does not hold.
        expect(await statusThrough(strict, 'svc:right', '127.1')).to.equal(403);
        expect(await statusThrough(strict, 'svc:wrong')).to.be.oneOf([401, 407]);
      } finally {
        origin.close();
      }
    });
  });

  it('undoes at a reset what a test did', async () => {
    const inventory = join(fleet().dir, 'inventory.yaml');
    const snapshot = async () => ({
      inventory: await readFile(inventory, 'utf8'),
      objects: await kubectl('get', 'nodes,namespaces,configmaps,pdb', '-A', '-o', 'name'),
      podsOn: (await read(PODS)).items.map(({ spec }) => spec.nodeName).sort(),
      cordoned: (await read('/api/v1/nodes/win-1')).spec.unschedulable,
      proxy: (await read(PROXY)).status,
      file: await host().readFile('C:\\k\\added.txt'),
      variables: await fleet().host('win-2').machineVariables(),
      log: await fleet().log(),
    });
    const before = await snapshot();

    await appendFile(inventory, 'env: {}\n');
    await kubectl('create', 'namespace', 'added');
    await kubectl('create', 'configmap', 'added', '--namespace=added');
    await kubectl('run', 'added', '--image=registry.example/added');
    await kubectl('cordon', 'win-1');
    await kubectl('delete', 'node', 'win-3');
    await fleet().api('PATCH', `${PROXY}/status`, { status: { httpProxy: null } });
    await powerShell('Set-Content C:\\k\\added.txt added');
    await fleet().host('win-2').setMachineVariable('ADDED', '1');
    const changed = await snapshot();
    for (const part of Object.keys(before)) expect(changed[part], part).not.to.eql(before[part]);

    await fleet().reset();
    expect(await snapshot()).to.eql(before);
  });

  it('ends all of a second lab whose daemon was killed, and nothing of the first', async () => {
    const dir = await mkdtemp(join(tmpdir(), 'wproxy second lab '));
    try {
      await upFleet('lab', dir, 1);
      const [disks] = await readdir(statePath(dir, 'folders'));
      const recorded = await readdir(statePath(dir, 'processes'));
      const started = async () =>
        (await runningProcesses()).filter(
          (it) => recorded.includes(it.pid) || it.cwd.includes(disks),
        );
      const before = await started();
      expect(before.some(({ command }) => command.includes('kubelet.exe'))).to.equal(true);

      const daemon = before.find(({ command }) => command.includes('daemon.ts'));
      process.kill(Number(daemon.pid), 'SIGKILL');
      await downFleet(dir);

      await waitFor('its processes to end', async () => (await started()).length === 0, 10_000);
      expect(existsSync(statePath(dir))).to.equal(false);
      expect((await ssh('exit 0')).code).to.equal(0);
    } finally {
      await downFleet(dir);
      await rm(dir, { recursive: true });
    }
  });
});

/** Processes that have ended but were not yet collected have no folder, and are left out. */
async function runningProcesses() {
  const described = (await readdir('/proc')).map(async (pid) => ({
    pid,
    cwd: await readlink(`/proc/${pid}/cwd`),
    command: await readFile(`/proc/${pid}/cmdline`, 'utf8'),
  }));
  return (await Promise.allSettled(described)).flatMap((it) => it.value ?? []);
}

/** What only real PowerShell, a real registry and real processes can show of `scripts/`. */
import { expect } from 'chai';
import { planHost } from '../../src/plan/plan.js';
import { NO_VALUES, NOTHING_OWNED } from '../../src/plan/settings/table.js';
import { loadCompactScript, loadScript } from '../../src/windows/scripts.js';
import { bootstrapCommand, decodeReply, encodeCall } from '../../src/windows/wire.js';
import { useFleet } from '../harness/fleet/mocha.js';
import { waitFor } from '../harness/fleet/wait.js';
import { runPowerShell, runSsh } from '../harness/lab/powershell.js';
import { LEDGER } from '../harness/sim/host/machine.js';
import { PROXY_CA } from '../harness/support/certificates.js';
import { failureOf } from '../harness/support/failures.js';
import {
  EVERYTHING,
  identityOf,
  useWindowsHost,
  variable,
  writeOf,
} from '../harness/support/windows-host.js';

const CONTROL = 'HKLM:\\SYSTEM\\CurrentControlSet\\Control';

describe('the scripts on a lab node', () => {
  const fleet = useFleet();
  const host = useWindowsHost(fleet);
  const node = () => fleet().host('win-1');
  const powerShell = (script: string) => runPowerShell(fleet(), 'win-1', script);
  const boots = async () =>
    (await fleet().log()).filter(({ host, event }) => host === 'win-1' && event === 'boot').length;

  async function refusalOf(command: string, stdin: string) {
    const { code, stdout, stderr } = await runSsh(fleet(), 'win-1', command, stdin);
    return failureOf(() => decodeReply('probe', { stdout, stderr, exitCode: code }));
  }

  it('work with PowerShell as the default shell, a noisy profile and a large request', async () => {
    await powerShell(`
      $null = New-Item HKLM:\\SOFTWARE\\OpenSSH -Force
      Set-ItemProperty HKLM:\\SOFTWARE\\OpenSSH DefaultShell "$env:SystemRoot\\System32\\WindowsPowerShell\\v1.0\\powershell.exe"
      $null = New-Item $PROFILE -Force -Value '"Welcome"; Write-Progress busy; Write-Error broken'`);
    expect((await runSsh(fleet(), 'win-1', '1 + 1')).stdout).to.match(/Welcome\s+2/);

    const long = 'host.example,'.repeat(2000);
    await host().write(writeOf(await identityOf(host()), { variables: [variable('LONG', long)] }));
    expect((await node().machineVariables()).LONG.value).to.equal(long);
  });

  it('say why they cannot run', async () => {
    const call = encodeCall('probe', { attempts: [], certificates: [], timeoutMs: 1, atOnce: 1 });
    expect((await refusalOf(bootstrapCommand(), call.slice(0, -2))).message).to.match(/incomplete/);

    const old = `$PSVersionTable.PSVersion = [version] '5.0'\n${loadCompactScript('bootstrap')}`;
    const onOld = bootstrapCommand().replace(
      /\S+$/,
      Buffer.from(old, 'utf16le').toString('base64'),
    );
    expect((await refusalOf(onOld, call)).code).to.equal('powershell-too-old');

    // Every lab login is an administrator, so the script is made to ask for a role that it lacks.
    const script = loadCompactScript('probe').replace('Role]::Administrator', 'Role]::Guest');
    const encoded = Buffer.from(script).toString('base64');
    const asGuest = `probe ${encoded.length} 4\n${encoded}\ne30=\n`;
    expect((await refusalOf(bootstrapCommand(), asGuest)).code).to.equal('not-administrator');

    await node().setMachineVariable('__PSLockdownPolicy', '4');
    const { code, hint } = await failureOf(identityOf(host()));
    expect(code).to.equal('constrained-language');
    expect(hint).to.match(/AppLocker.*this account.*App Control.*Disabled:Script Enforcement/);
  });

  it('follow wrappers to the real process, and no further', async () => {
    await powerShell(`
      $null = mkdir C:\\t
      foreach ($name in 'kube-log-runner', 'kube-proxy', 'rke2', 'containerd', 'containerd-shim-runhcs-v1', 'helper', 'kubelet') {
        Copy-Item C:\\lab\\sleeper.exe "C:\\t\\$name.exe"
      }
      function Add-Service($name, $command) { $null = sc.exe create $name binPath= $command start= auto }
      Add-Service kube-proxy 'C:\\t\\kube-log-runner.exe -- cmd.exe /c C:\\t\\kube-proxy.exe -- C:\\t\\helper.exe'
      Add-Service rke2 'C:\\t\\rke2.exe -- C:\\t\\containerd.exe -- C:\\t\\containerd-shim-runhcs-v1.exe -- C:\\t\\kubelet.exe'
      Add-Service shim-only 'C:\\t\\kube-log-runner.exe -- C:\\t\\containerd-shim-runhcs-v1.exe'
      Add-Service docker 'C:\\t\\kube-log-runner.exe -- C:\\t\\helper.exe'
      $null = sc.exe create stopped binPath= C:\\t\\helper.exe start= demand
      Set-Content C:\\t\\start.ps1 '$env:FROM_SCRIPT = "yes"; C:\\k\\kubelet.exe --kubeconfig "C:\\t\\my config" | Out-Null'
      Set-Content 'C:\\t\\my config' '{"clusters":[{"cluster":{"tls-server-name":"x","server":"https://api.example:6443"}}]}'
      $key = 'HKLM:\\SYSTEM\\CurrentControlSet\\Services\\kubelet\\Parameters'
      Set-ItemProperty $key Application "$PSHOME\\pwsh.exe"
      Set-ItemProperty $key AppParameters '-NoProfile -File C:\\t\\start.ps1'`);
    await node().setServiceOverride('kube-proxy', 'Environment', ['HTTP_PROXY=http://own.example']);
    await node().setMachineVariable('NO_PROXY', '.svc,10.42.0.0/16');
    await node().restart();
    await waitFor('kubelet', async () => (await node().serviceEnvironment('kubelet')).FROM_SCRIPT);
    await node().serviceEnvironment('helper');

    const services = ['kubelet', 'kube-proxy', 'rke2', 'shim-only', 'docker', 'stopped'];
    const facts = await host().observe({ services, antrea: null });
    const chains = facts.services.map(({ processes }) =>
      processes.map(({ launchedBy, name }) => [...launchedBy, name].join(' > ')),
    );
    expect(chains).to.eql([
      ['nssm > pwsh > kubelet'],
      ['kube-log-runner > cmd > kube-proxy'],
      ['rke2 > containerd'],
      [],
      [],
      [],
    ]);
    const [kubelet, kubeProxy] = facts.services.map(({ processes }) => processes[0]?.environment);
    expect(kubelet?.get('FROM_SCRIPT')).to.equal('yes');
    expect(kubeProxy?.get('HTTP_PROXY')).to.equal('http://own.example');
    expect(facts.kubeletServer).to.equal('https://api.example:6443');

    // Each holds one entry more than is wanted, which only RKE2's children may.
    const variables = [
      { name: 'NO_PROXY', stored: { value: '.svc', kind: 'String' }, secret: false },
    ];
    const target = { ...NO_VALUES, variables, owned: NOTHING_OWNED };
    const verdicts = planHost(target, facts, { restartOnCaChange: true }).services;
    expect(verdicts.slice(0, 3).map(({ state }) => state)).to.eql(['stale', 'stale', 'current']);
  });

  it('tell boots apart without BootId, and replace a restart that is hours away', async () => {
    const withoutBootId = `Remove-Item '${CONTROL}\\Session Manager\\Memory Management\\PrefetchParameters'`;
    await powerShell(`${withoutBootId}; shutdown.exe /r /t 36000`);
    const before = await host().observe(EVERYTHING);
    expect(before.bootId).to.equal(null);

    await host().restart(before);
    await waitFor('a boot', async () => (await boots()) === 1, 90_000);
    await powerShell(withoutBootId);
    const { boot } = await identityOf(host());
    expect(boot)
      .to.match(/^started-\d+$/)
      .and.not.equal(before.boot);
  });

  it('wait for a call that is still writing', async () => {
    const identity = await identityOf(host());
    const holder = powerShell(`
      $lock = [IO.File]::Create("$(mkdir C:\\Windows\\wproxy)\\lock")
      Start-Sleep 8
      Test-Path '${LEDGER}'`);
    await waitFor(
      'the lock',
      async () => (await node().readFile('C:\\Windows\\wproxy\\lock')) === '',
    );
    await host().write(writeOf(identity, {}));
    expect(await holder).to.equal('False');
    expect(await node().readFile(LEDGER)).to.include('"revision": "after"');
  });

  it("set the access list of wproxy's folder only where it is wrong", async () => {
    // Wine lets every folder inherit, so the answers that Windows would give are played in.
    const output = await powerShell(`${loadScript('lib/files-write')}
      $null = mkdir $OwnFolder
      $before = Read-Dacl $OwnFolder
      Write-ProtectedDacl $OwnFolder 'D:(A;OICI;FA;;;WD)'
      (Read-Dacl $OwnFolder) -ne $before
      function Write-ProtectedDacl { 'set' }
      function Read-Dacl { $dacl }
      $right = '(A;OICI;FA;;;SY)(A;OICI;FA;;;BA)'
      foreach ($dacl in "D:PAI$right", "D:P$right", "D:AI$right", "D:PAI$right(A;;FR;;;BU)") { "[$(Protect-OwnFolder)]" }`);
    expect(output.split('\n')).to.eql(['True', '[]', '[]', '[set]', '[set]']);
  });

  it('apply no edit to shutdown scripts that changed since they were read', async () => {
    const call = encodeCall('shutdown-script', {
      expect: await identityOf(host()),
      files: [{ path: 'wproxy\\first', before: null, after: '' }],
      keys: [{ path: 'SOFTWARE\\Microsoft\\Cryptography', before: [], after: [] }],
    });
    expect((await refusalOf(bootstrapCommand(), call)).code).to.equal('shutdown-policy-changed');
    expect(await node().readFile('C:\\Windows\\wproxy\\first')).to.equal(null);
  });

  it('leave the first ledger when a write fails, and keep the value out of the error', async () => {
    const identity = await identityOf(host());
    const variables = [
      variable('FIRST', 'a\nb', 'MultiString'),
      variable('SECOND', 'PlantedHeron7', 'DWord'),
    ];
    const { code, message } = await failureOf(host().write(writeOf(identity, { variables })));
    expect(code).to.equal('write-failed');
    expect(message).to.include('the variable SECOND').and.not.include('PlantedHeron7');
    expect(await node().readFile(LEDGER)).to.include('"revision": "before"');
    expect((await node().machineVariables()).FIRST).to.eql({ value: 'a,b', kind: 'MultiString' });

    const certificates = [{ der: PROXY_CA.der, thumbprint: 'AB'.repeat(20), present: true }];
    const unconfirmed = await failureOf(host().write(writeOf(identity, { certificates })));
    expect(unconfirmed.message).to.include('is not in LocalMachine\\Root');
  });
});

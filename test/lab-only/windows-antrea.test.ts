import { chmod, stat } from 'node:fs/promises';
import { expect } from 'chai';
import { useFleet } from '../harness/fleet/mocha.js';
import { waitFor } from '../harness/fleet/wait.js';
import { POWERSHELL } from '../harness/lab/image.js';
import { runPowerShell } from '../harness/lab/powershell.js';
import {
  ANTREA,
  EVERYTHING,
  identityOf,
  useWindowsHost,
  WRAPPER,
} from '../harness/support/windows-host.js';

const COPY = 'C:\\windows\\wproxy\\antrea-cleanup.ps1';
const POLICY = 'HKLM:\\SOFTWARE\\Microsoft\\Windows\\CurrentVersion\\Group Policy';
const TREES = `'${POLICY}\\Scripts\\Shutdown', '${POLICY}\\State\\Machine\\Scripts\\Shutdown'`;

const ADD_SCRIPT = `
  function Add-Script($slot, $index, $id, $script) {
    foreach ($tree in ${TREES}) {
      $null = New-Item "$tree\\$slot\\$index" -Force
      Set-ItemProperty "$tree\\$slot" GPO-ID $id
      Set-ItemProperty "$tree\\$slot\\$index" Script $script
      Set-ItemProperty "$tree\\$slot\\$index" Parameters Shutdown
      Set-ItemProperty "$tree\\$slot\\$index" ExecTime 7 -Type QWord
    }
  }`;

describe('the Antrea shutdown script on a lab node', () => {
  const fleet = useFleet();
  const host = useWindowsHost(fleet);
  const node = () => fleet().host('win-1');
  const powerShell = (script: string) => runPowerShell(fleet(), 'win-1', script);
  // Wine derives a file's access list from its Unix mode.
  const unixPath = (path: string) => powerShell(`winepath.exe -u '${path}' | Out-String`);
  const registered = async () => (await node().shutdownScripts()).map((one) => one.toLowerCase());

  it("recognises Tanzu's, and leaves other people's whole and without gaps", async () => {
    await powerShell(`${ADD_SCRIPT}
      Add-Script 0 0 LocalGPO C:\\k\\antrea_cleanup.ps1
      Add-Script 1 0 'cn={1},cn=policies' C:\\domain.ps1`);
    const facts = await host().observe(EVERYTHING);
    expect(facts.antrea?.foreignScript).to.equal('C:\\k\\antrea_cleanup.ps1');

    await host().setShutdownScript(facts, ANTREA);
    expect(await registered()).to.eql(['c:\\k\\antrea_cleanup.ps1', WRAPPER, 'c:\\domain.ps1']);

    await powerShell(`${ADD_SCRIPT}; Add-Script 0 2 LocalGPO C:\\later.ps1`);
    await host().setShutdownScript(facts, null);
    const left = await powerShell(`
      foreach ($tree in ${TREES}) {
        foreach ($key in Get-ChildItem "$tree\\0") {
          "$($key.PSChildName) $($key.GetValue('Script')) $($key.GetValueKind('ExecTime')) $($key.ValueCount)"
        }
      }`);
    const local = ['0 C:\\k\\antrea_cleanup.ps1 QWord 3', '1 C:\\later.ps1 QWord 3'];
    expect(left.split('\n')).to.eql([...local, ...local]);
    expect((await registered()).at(-1)).to.equal('c:\\domain.ps1');
  });

  it('creates the folder Scripts\\Shutdown, and records whether the network is gone', async () => {
    const identity = await identityOf(host());
    await host().setShutdownScript(identity, ANTREA);
    // The lab has no HNS. The last answer is what a cleanup leaves after vmms has stopped.
    const output = await powerShell(`
      Test-Path C:\\windows\\System32\\GroupPolicy\\Machine\\Scripts\\Shutdown -PathType Container
      foreach ($answer in { @{ Name = 'nat' } }, { throw 'HNS has stopped' }, { @{ Name = 'antrea-hnsnetwork' } }) {
        Set-Item function:global:Get-HnsNetwork $answer
        $null = & '${WRAPPER}'
        Get-Content C:\\windows\\wproxy\\antrea-last-run.json
      }`);
    const [hasFolder, ...markers] = output.split('\n');
    const [gone, unknown, left] = markers.map((marker) => JSON.parse(marker));
    expect(hasFolder).to.equal('True');
    expect(gone).to.include({ networkGone: true, error: null });
    expect(unknown.networkGone).to.equal(null);
    expect(unknown.error).to.include('HNS has stopped');
    expect(left.networkGone).to.equal(false);
    const { antrea } = await host().observe(EVERYTHING);
    expect(antrea?.lastRun?.error).to.include('antrea-hnsnetwork is still there');
  });

  it('moves a value that .NET cannot write, byte for byte', async () => {
    const bytes = 'ee,07,01,00,01,00,07,00,0c,00,22,00,38,00,00,00';
    const odd = [
      `"ExecTime"=hex(b):${bytes}`,
      '"Short"=hex(4):01,02',
      '"Other"=hex(5):00,00,00,07',
    ];
    const key = `${POLICY.replace('HKLM:', 'HKEY_LOCAL_MACHINE')}\\Scripts\\Shutdown\\0`;
    const entry = [`[${key}\\1]`, '"Script"="C:\\\\later.ps1"', ...odd];
    await node().writeFile('C:\\k\\entry.reg', ['REGEDIT4', ...entry, ''].join('\r\n'));
    const identity = await identityOf(host());
    await host().setShutdownScript(identity, ANTREA);
    const valuesOf = async (index: number, first = '') => {
      const text = await powerShell(`${first}
        $null = reg.exe export '${key}\\${index}' C:\\k\\${index}.reg
        (Get-Content C:\\k\\${index}.reg -Raw) -replace '\\\\\\s+'`);
      return text.split('\n').filter((line) => line.startsWith('"'));
    };
    const before = await valuesOf(1, '$null = reg.exe import C:\\k\\entry.reg');
    expect(before).to.include(odd[0]).and.have.length(4);

    await host().setShutdownScript(identity, null);
    expect(await valuesOf(0)).to.eql(before);
  });

  it("stops kubelet and Antrea's pod, and no other, before OVS's database is deleted", async () => {
    const database = 'C:\\openvswitch\\etc\\openvswitch\\conf.db';
    await host().setShutdownScript(await identityOf(host()), ANTREA);
    // Like the real one, this ovsdb-server detaches from the loop that starts it again.
    await node().writeFile(
      'C:\\t\\ovs.ps1',
      `$null = [Diagnostics.Process]::Start('C:\\t\\antrea-agent.exe')
      while ($true) {
        if (-not (Get-Process ovsdb-server -ErrorAction Ignore)) { cmd.exe /c start C:\\t\\ovsdb-server.exe }
        Start-Sleep -Milliseconds 100
      }`,
    );
    await powerShell(`
      $null = mkdir (Split-Path ${database})
      foreach ($name in 'containerd-shim-runhcs-v1', 'antrea-agent', 'ovsdb-server', 'bystander') {
        Copy-Item C:\\lab\\sleeper.exe "C:\\t\\$name.exe"
      }
      $null = sc.exe create pod binPath= 'C:\\t\\containerd-shim-runhcs-v1.exe -- ${POWERSHELL} -NoProfile -File C:\\t\\ovs.ps1'
      $null = sc.exe create other binPath= 'C:\\t\\containerd-shim-runhcs-v1.exe -- cmd.exe /c C:\\t\\bystander.exe'
      $null = sc.exe start pod
      $null = sc.exe start other`);
    await waitFor('OVS', async () => (await node().readFile(database)) !== null, 90_000);

    const output = await powerShell(`
      try { [IO.File]::Delete('${database}') } catch { 'held open' }
      & '${WRAPPER}'
      Start-Sleep 1
      (Get-Process).Name -match '^(kubelet|containerd|antrea-agent|ovsdb-server|bystander)$' | Sort-Object`);
    expect(output.split('\n')).to.eql(['held open', 'bystander', 'containerd']);
    expect(await node().readFile(database)).to.equal(null);
    expect((await host().observe(EVERYTHING)).antrea?.lastRun?.error).to.equal(null);
  });

  it('sees who can change the script, and whether Antrea is there at all', async () => {
    const folder = await unixPath('C:\\k');
    const { mode } = await stat(folder);
    await chmod(folder, mode | 0o007);
    await powerShell('$null = sc.exe stop antrea-agent; $null = sc.exe delete antrea-agent');
    const { antrea } = await host().observe(EVERYTHING);
    expect(antrea).to.deep.include({
      installed: false,
      exposed: [{ path: 'C:\\k', isFolder: true, writers: ['S-1-1-0'], owner: null }],
    });
  });

  it('runs the registered version of a script that any user can edit', async () => {
    const says = (word: string) => `[IO.File]::WriteAllText('C:\\k\\ran.txt', '${word}')`;
    const folder = await unixPath('C:\\k');
    await chmod(folder, (await stat(folder)).mode | 0o007);
    const identity = await identityOf(host());
    for (const version of ['registered', 'edited']) {
      await node().writeFile(ANTREA.script, says(version));
      await host().setShutdownScript(identity, ANTREA);
    }
    await node().restart();
    expect(await node().readFile('C:\\k\\ran.txt')).to.equal('registered');
  });

  it('stops the agent, passes settings as data, and records a failure', async () => {
    const script = "C:\\k\\it's $(odd)\\clean.ps1";
    await node().writeFile(
      script,
      `param([string] $Dir, [bool] $Renew)
      $agents = [Diagnostics.Process]::GetProcessesByName('antrea-agent').Count
      [IO.File]::WriteAllText('C:\\k\\ran.txt', "$Dir|$Renew|$agents")
      exit 3`,
    );
    const antrea = { script, arguments: { Dir: "C:\\a b'; exit; ‘ü’", Renew: false } };
    const identity = await identityOf(host());
    await host().setShutdownScript(identity, antrea);
    await node().restart();

    expect(await node().readFile('C:\\k\\ran.txt')).to.equal(`${antrea.arguments.Dir}|False|0`);
    expect((await host().observe({ services: [], antrea })).antrea?.lastRun).to.eql({
      boot: identity.boot,
      error: `${COPY} failed with exit code 3`,
    });
  });

  it('gives OVSRunMode neither to an old script nor where OVS is a service', async () => {
    const ran = 'C:\\k\\ran.txt';
    const record = `[IO.File]::AppendAllText('${ran}', "[$($PSBoundParameters.Keys)$args]")`;
    await node().writeFile(ANTREA.script, `param($OVSInstallDir)\n${record}`);
    await host().setShutdownScript(await identityOf(host()), ANTREA);
    await powerShell(`
      & '${WRAPPER}'
      Set-Content '${COPY}' 'param($OVSRunMode)', '${record.replaceAll("'", "''")}'
      & '${WRAPPER}'
      $null = sc.exe create ovsdb-server binPath= C:\\lab\\sleeper.exe
      & '${WRAPPER}'`);
    expect(await node().readFile(ran)).to.equal('[][OVSRunMode][]');
  });
});

import { expect } from 'chai';
import { useFleet } from '../fleet/mocha.js';
import { runPowerShell } from '../lab/powershell.js';
import {
  ANTREA,
  EVERYTHING,
  identityOf,
  useWindowsHost,
  WRAPPER,
} from '../support/windows-host.js';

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
      error: `${script} failed with exit code 3`,
    });
  });

  it('gives OVSRunMode neither to an old script nor where OVS is a service', async () => {
    const ran = 'C:\\k\\ran.txt';
    const record = `[IO.File]::AppendAllText('${ran}', "[$($PSBoundParameters.Keys)$args]")`;
    await node().writeFile(ANTREA.script, `param($OVSInstallDir)\n${record}`);
    await host().setShutdownScript(await identityOf(host()), ANTREA);
    await powerShell(`
      & '${WRAPPER}'
      Set-Content '${ANTREA.script}' 'param($OVSRunMode)', '${record.replaceAll("'", "''")}'
      & '${WRAPPER}'
      $null = sc.exe create ovsdb-server binPath= C:\\lab\\sleeper.exe
      & '${WRAPPER}'`);
    expect(await node().readFile(ran)).to.equal('[][OVSRunMode][]');
  });
});

/** How `scripts/` finds and judges services on the hosts that are not like the lab's own. */
import { expect } from 'chai';
import { loadCompactScript, loadScript } from '../../src/windows/scripts.js';
import { useFleet } from '../harness/fleet/mocha.js';
import { runPowerShell } from '../harness/lab/powershell.js';
import { useWindowsHost } from '../harness/support/windows-host.js';

const SERVICES = 'HKLM:\\SYSTEM\\CurrentControlSet\\Services';
const OLD = 'HTTP_PROXY=http://old.example';

describe("a lab node's services", () => {
  const fleet = useFleet({ reset: 'once' });
  const host = useWindowsHost(fleet);
  const node = () => fleet().host('win-1');
  const powerShell = (script: string) => runPowerShell(fleet(), 'win-1', script);
  const library = (...names: string[]) => names.map((name) => loadScript(`lib/${name}`)).join('\n');

  it('are found although the clock was set back before each one started', async () => {
    const found = await powerShell(`${library('services')}
      $list = \${function:Get-ProcessList}
      function Get-ProcessList { foreach ($process in & $list) { $process['created'] *= -1; $process } }
      $query = @{ services = @('kubelet'); wrappers = '^nssm$'; scripted = '^$'; ignored = '^conhost$' }
      (Get-ServiceFacts $query).processes.name`);
    expect(found).to.equal('kubelet');
  });

  it("do not adopt the child of an earlier process that had their launcher's id", async () => {
    const found = await powerShell(`${library('services')}
      $list = @(Get-ProcessList)
      $launcher, $older = foreach ($name in 'nssm', 'services') { $list.Where{ $_.name -eq $name }[0] }
      $older.parent = $launcher.id
      (Find-Worker $launcher @() $list @{ wrappers = '^nssm$'; ignored = '^conhost$' }).name`);
    expect(found).to.equal('kubelet');
  });

  it('are unreadable for want of "Debug programs" only if that right is missing', async () => {
    // Every lab login has that right, so the script is made to ask for one that it lacks.
    const memory = library('process-memory');
    const read = '$worker = @{ pid = 999996 }; Add-Evidence $worker; $worker.problem';
    const problems = await powerShell(`${library('operation')}
      ${memory}; ${read}
      ${memory.replace('$seDebugPrivilege = 20', '$seDebugPrivilege = 2')}; ${read}`);
    const [withRight, without] = problems.split('\n');
    expect(withRight).to.include('security software').and.not.include('Debug programs');
    expect(without).to.include('"Debug programs"').and.not.include('security software');
  });

  it('include those of Calico, flannel, AKS and EKS, and any other with a proxy of its own', async () => {
    await powerShell(`
      $null = mkdir C:\\t
      foreach ($name in 'EKS-WindowsServiceHost', 'kube-proxy', 'flanneld', 'calico-node') {
        Copy-Item C:\\lab\\sleeper.exe "C:\\t\\$name.exe"
      }
      function Add-Wrapped($name, $application, $parameters) {
        $null = sc.exe create $name binPath= C:\\k\\nssm.exe start= demand
        $key = New-Item "${SERVICES}\\$name\\Parameters"
        $key.SetValue('Application', $application)
        $key.SetValue('AppParameters', "$parameters")
      }
      Add-Wrapped Kubeproxy C:\\t\\kube-proxy.exe
      Add-Wrapped flanneld C:\\t\\flanneld.exe
      Add-Wrapped CalicoNode "$PSHOME\\pwsh.exe" '-NoProfile -Command Start-Sleep 600'
      Add-Wrapped CalicoFelix cmd.exe '/c C:\\t\\calico-node.exe'
      Add-Wrapped CalicoConfd cmd.exe
      Add-Wrapped backup cmd.exe
      Add-Wrapped harmless cmd.exe
      Set-ItemProperty ${SERVICES}\\backup\\Parameters AppEnvironmentExtra 'A=1', 'no_proxy=*' -Type MultiString
      Set-ItemProperty ${SERVICES}\\harmless Environment 'OLD_HTTP_PROXY=1' -Type MultiString
      Set-ItemProperty ${SERVICES}\\CalicoNode Environment '${OLD}' -Type MultiString
      $null = sc.exe stop kubelet
      while (Get-Process kubelet, nssm -ErrorAction Ignore) { Start-Sleep -Milliseconds 100 }
      $null = sc.exe delete kubelet
      $null = sc.exe create kubelet binPath= 'C:\\t\\EKS-WindowsServiceHost.exe -- C:\\k\\kubelet.exe --kubeconfig=C:\\k\\kubeconfig'
      foreach ($name in 'kubelet', 'Kubeproxy', 'flanneld', 'CalicoNode', 'CalicoFelix') { $null = sc.exe start $name }`);
    for (const name of ['kube-proxy', 'flanneld', 'calico-node'])
      await node().serviceEnvironment(name);

    const facts = await host().observe({ services: null, antrea: null });
    const chains = facts.services.flatMap(({ name: service, processes }) =>
      processes.map(({ launchedBy, name }) => `${service}: ${[...launchedBy, name].join(' > ')}`),
    );
    expect(chains).to.eql([
      'kubelet: eks-windowsservicehost > kubelet',
      'containerd: containerd',
      'antrea-agent: antrea-agent',
      'kubeproxy: nssm > kube-proxy',
      'flanneld: nssm > flanneld',
      'CalicoNode: nssm > pwsh',
      'CalicoFelix: nssm > cmd > calico-node',
    ]);
    expect(facts.services).to.have.length(chains.length);
    expect(facts.kubeletServer).to.match(/^https:\/\/127\.0\.0\.1:\d+$/);
    const calico = facts.services.find(({ name }) => name === 'CalicoNode');
    expect(calico?.processes[0].environment?.get('HTTP_PROXY')).to.equal('http://old.example');
    const overridden = facts.otherServices.filter(({ overrides }) => overrides.length > 0);
    expect(overridden.map(({ name }) => name)).to.eql(['backup']);
  });

  it('count from the boot, since one that restarts alone may get the old variables', async () => {
    await node().setMachineVariable('NO_PROXY', '.new.example');
    await powerShell(`
      $null = sc.exe stop containerd
      while (Get-Process containerd -ErrorAction Ignore) { Start-Sleep -Milliseconds 100 }
      Remove-Item C:\\lab\\environment\\containerd
      $null = sc.exe start containerd`);
    expect(await node().serviceEnvironment('containerd')).not.to.have.property('NO_PROXY');

    const request = { services: ['containerd'], antrea: null, verification: 'boot' } as const;
    const [{ processes }] = (await host().observe(request)).services;
    expect(processes[0]).to.deep.include({
      environment: null,
      writtenSince: { variables: true, overrides: false },
    });
    expect(loadCompactScript('observe', 'boot')).not.to.match(/OpenProcess|VirtualMemory/);
  });
});

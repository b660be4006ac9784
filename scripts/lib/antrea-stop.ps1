# Stops what would spoil Antrea's cleanup: the agent would rebuild the network, and an ovsdb-server
# in a container holds open the database that the cleanup deletes.
. "$PSScriptRoot\registry.ps1"
. "$PSScriptRoot\process-list.ps1"

$Shell = '^(powershell|pwsh|cmd)$'
$Shim = '^containerd-shim'

# Returns what went wrong. The cleanup is worth trying all the same.
function Stop-Antrea {
    Invoke-Stop 'antrea-agent' { Stop-NodeService 'antrea-agent' }
    # OVS that runs as services is left to the cleanup, which needs it.
    $programs = if (Test-OvsService) { '^antrea-agent$' } else { '^(antrea-agent|ovsdb-server|ovs-vswitchd)$' }
    Invoke-Stop "Antrea's pod" {
        if (-not (Get-ProcessList | Select-Named $programs)) { return }
        # It would start the pod's containers again.
        Invoke-Stop 'kubelet' { Stop-NodeService 'kubelet' }
        Stop-Pod $programs
    }
}

function Invoke-Stop([string] $What, [scriptblock] $Stop) {
    try { & $Stop }
    catch { "$What did not stop: $($_.Exception.GetBaseException().Message)" }
}

function Test-OvsService {
    (Test-Service 'ovsdb-server') -or (Test-Service 'ovs-vswitchd')
}

function Test-Service([string] $Name) {
    $null -ne $Hklm.OpenSubKey("SYSTEM\CurrentControlSet\Services\$Name")
}

function Stop-NodeService([string] $Name) {
    if (-not (Test-Service $Name)) { return }
    Add-Type -AssemblyName System.ServiceProcess
    $service = [ServiceProcess.ServiceController]::new($Name)
    if ($service.Status -ne 'Stopped' -and $service.Status -ne 'StopPending') { $service.Stop() }
    $service.WaitForStatus('Stopped', [TimeSpan]::FromSeconds(60))
}

# The pod's scripts go first, because they start again whatever has ended.
function Stop-Pod([string] $Programs) {
    $targets = @(Find-PodScript $Programs (Get-ProcessList))
    for ($tries = 40; $tries -gt 0; $tries--) {
        foreach ($process in $targets) {
            if ($process.id -ne $PID) { Stop-Process -Id $process.id -Force -ErrorAction SilentlyContinue }
        }
        $targets = @(Get-ProcessList | Select-Named $Programs)
        if ($targets.Count -eq 0) { return }
        [Threading.Thread]::Sleep(250)
    }
    throw "$($targets[0].name) is still running"
}

# The shells of the pod that runs these programs. A pod's containers share one shim.
function Find-PodScript([string] $Programs, $Processes) {
    $shims = @()
    $launchers = foreach ($program in $Processes | Select-Named $Programs) {
        $parent = Get-Parent $program $Processes
        while ($null -ne $parent -and $parent.name -match $Shell) {
            $parent
            $parent = Get-Parent $parent $Processes
        }
        if ($null -ne $parent -and $parent.name -match $Shim) { $shims += $parent }
    }
    $launchers
    # OVS detaches from its script, so only the agent leads to the pod. Without it, any pod may be the one.
    if ($shims.Count -eq 0 -and ($Processes | Select-Named $Programs | Select-Named '^ovs')) { $shims = $Processes | Select-Named $Shim }
    foreach ($pod in $shims) { Find-Shell $pod $Processes }
}

function Find-Shell($Parent, $Processes) {
    foreach ($child in $Processes | Select-Named $Shell) {
        if ($child.parent -eq $Parent.id -and (Test-StartedAfter $child $Parent)) {
            $child
            Find-Shell $child $Processes
        }
    }
}

function Get-Parent($Child, $Processes) {
    foreach ($process in $Processes) {
        if ($process.id -eq $Child.parent -and (Test-StartedAfter $Child $process)) { return $process }
    }
}

filter Select-Named([string] $Pattern) {
    if ($_.name -match $Pattern) { $_ }
}

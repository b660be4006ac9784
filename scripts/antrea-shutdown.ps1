# Installed by wproxy, which puts back any edit. Group Policy runs it as SYSTEM at shutdown, to clear
# Antrea's network. Do not run it on a live node: it takes the node's network down.
. "$PSScriptRoot\lib\identity.ps1"
. "$PSScriptRoot\lib\json.ps1"
. "$PSScriptRoot\lib\antrea-stop.ps1"

$ErrorActionPreference = 'Stop'

function Get-CleanupArgument($Settings) {
    $named = @{}
    if ($null -ne $Settings.arguments) {
        foreach ($argument in $Settings.arguments) { $named[$argument.name] = $argument.value }
    }
    elseif (-not (Test-OvsService)) {
        # Left in its default mode, the script would create OVS services beside the container.
        # Before Antrea 1.13 it has no such parameter.
        $command = $ExecutionContext.InvokeCommand.GetCommand($Settings.script, 'ExternalScript')
        if ($command.Parameters.ContainsKey('OVSRunMode')) { $named['OVSRunMode'] = 'container' }
    }
    $named
}

function Invoke-Cleanup($Settings) {
    if (-not [IO.File]::Exists($Settings.script)) { throw "$($Settings.script) does not exist" }
    $named = Get-CleanupArgument $Settings
    # Older versions of the script count on carrying on after an error.
    $ErrorActionPreference = 'Continue'
    & $Settings.script @named
    if (-not $?) { throw "$($Settings.script) failed with exit code $LASTEXITCODE" }
}

# Antrea's script finds the network through Hyper-V, and skips it without a word if vmms has stopped.
# Null on a host without the HNS module.
function Test-NetworkGone {
    try { $null -eq (Get-HnsNetwork -ErrorAction Stop | Where-Object -Property Name -EQ 'antrea-hnsnetwork') }
    catch {
        if ($_.FullyQualifiedErrorId -eq 'CommandNotFoundException') { return $null }
        throw "HNS did not say whether the network is gone: $($_.Exception.Message)"
    }
}

function Write-Marker($Problem, $NetworkGone) {
    try {
        $marker = @{ boot = (Get-HostIdentity).boot; error = $Problem; networkGone = $NetworkGone }
        [IO.File]::WriteAllText("$PSScriptRoot\antrea-last-run.json", (Format-Json $marker))
    }
    catch { return } # A full disk must not keep the cleanup from running. wproxy misses the marker.
}

# Stands if Windows ends this script for taking too long.
Write-Marker 'it did not finish'
$problems = @(Stop-Antrea)
try { Invoke-Cleanup (Read-Json ([IO.File]::ReadAllText("$PSScriptRoot\antrea-settings.json"))) }
catch { $problems += $_.Exception.Message }
$isGone = $null
try { $isGone = Test-NetworkGone }
catch { $problems += $_.Exception.Message }
if ($false -eq $isGone) { $problems += 'the HNS network antrea-hnsnetwork is still there, perhaps because the service vmms had stopped' }
if ($problems.Count -eq 0) { Write-Marker $null $isGone } else { Write-Marker ($problems -join '; ') $isGone }

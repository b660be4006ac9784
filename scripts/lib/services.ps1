# Finds the processes that do each service's work, and the service's own variables.
. "$PSScriptRoot\registry.ps1"
. "$PSScriptRoot\process-list.ps1"
. "$PSScriptRoot\process-memory.ps1"

$ServiceManager = Import-NativeFunction @(
    @('advapi32.dll', 'OpenSCManagerW', [long], @([long], [long], [int])),
    @('advapi32.dll', 'OpenServiceW', [long], @([long], [string], [int])),
    @('advapi32.dll', 'QueryServiceStatusEx', [int], @([long], [int], [int[]], [int], [int[]]))
)

# $Query is { services, wrappers, scripted, ignored }. Services that are not installed are left out.
# Any other service that has a proxy variable of its own is listed too, as if it were stopped.
function Get-ServiceFacts($Query) {
    $connect = 0x1
    $manager = $ServiceManager::OpenSCManagerW(0, 0, $connect)
    if ($manager -eq 0) { throw [IO.IOException]::new('Cannot open the service manager') }
    $processes = Get-ProcessList
    $all = $Hklm.OpenSubKey('SYSTEM\CurrentControlSet\Services')
    foreach ($name in $Query['services'] + @($all.GetSubKeyNames() | Select-OwnProxy)) {
        $key = $all.OpenSubKey($name)
        if ($null -eq $key -or $null -eq $key.GetValue('ImagePath')) { continue }
        $parameters = $key.OpenSubKey('Parameters')
        $id = if ($Query['services'] -contains $name) { Get-ServiceProcessId $manager $name } else { 0 }
        $wrappers = if ($name -match $Query['scripted']) { '^nssm' } else { $Query['wrappers'] }
        @{
            name      = $name
            automatic = $key.GetValue('Start') -eq 2
            running   = $id -ne 0
            usesNssm  = $null -ne $parameters -and $null -ne $parameters.GetValue('Application')
            overrides = @(
                Read-Override $key 'Environment'
                Read-Override $parameters 'AppEnvironment'
                Read-Override $parameters 'AppEnvironmentExtra'
            )
            processes = @(foreach ($process in $processes) {
                    if ($id -ne 0 -and $process['id'] -eq $id) {
                        Find-Worker $process @() $processes @{ key = $key; created = $process['created']; wrappers = $wrappers; ignored = $Query['ignored'] }
                    }
                })
        }
    }
}

# Filters the key names under $all. A host has hundreds, so for speed this calls no function.
filter Select-OwnProxy {
    if ($Query['services'] -contains $_) { return }
    try {
        $key = $all.OpenSubKey($_)
        $parameters = $key.OpenSubKey('Parameters')
        $entries = @(
            $key.GetValue('Environment')
            if ($null -ne $parameters) { $parameters.GetValue('AppEnvironment'); $parameters.GetValue('AppEnvironmentExtra') }
        )
    }
    catch { return } # Even administrators cannot read a few of these keys.
    if ("`n$($entries -join "`n")" -match '\n(https?|no)_proxy=') { $_ }
}

# 0 unless the service is running.
function Get-ServiceProcessId([long] $Manager, [string] $Name) {
    $queryStatus = 0x4
    $running = 4
    # SERVICE_STATUS_PROCESS: nine DWORDs, of which the second is the state and the eighth the id.
    $status = [int[]]::new(9)
    $service = $ServiceManager::OpenServiceW($Manager, $Name, $queryStatus)
    $null = $ServiceManager::QueryServiceStatusEx($service, 0, $status, 36, [int[]]::new(1))
    if ($status[1] -eq $running) { $status[7] } else { 0 }
}

function Read-Override($Key, [string] $Layer) {
    if ($null -eq $Key) { return }
    $entries = $Key.GetValue($Layer)
    # Windows and NSSM take only REG_MULTI_SZ here.
    if ($entries -is [string[]]) { @{ layer = $Layer; entries = $entries } }
}

# $Service is { key, created, wrappers, ignored }.
function Find-Worker($Process, $LaunchedBy, $Processes, $Service) {
    if ($Process['name'] -notmatch $Service['wrappers']) {
        $worker = @{ name = $Process['name']; pid = $Process['id']; launchedBy = $LaunchedBy; environment = $null; problem = $null; apiServers = @() }
        Add-Evidence $worker $Service $Processes
        return $worker
    }
    foreach ($child in $Processes) {
        if ($child['parent'] -eq $Process['id'] -and (Test-StartedAfter $child $Process) -and $child['name'] -notmatch $Service['ignored']) {
            Find-Worker $child ($LaunchedBy + $Process['name']) $Processes $Service
        }
    }
}

# Finds the processes that do each service's work, and what shadows the machine's variables for it.
. "$PSScriptRoot\registry.ps1"
. "$PSScriptRoot\process-list.ps1"
. "$PSScriptRoot\process-memory.ps1"

$ServiceManager = Import-NativeFunction @(
    @('advapi32.dll', 'OpenSCManagerW', [long], @([long], [long], [int])),
    @('advapi32.dll', 'OpenServiceW', [long], @([long], [string], [int])),
    @('advapi32.dll', 'QueryServiceStatusEx', [int], @([long], [int], [int[]], [int], [int[]]))
)

# $Query is { services, wrappers, ignored }. Services that are not installed are left out.
function Get-ServiceFacts($Query) {
    $connect = 0x1
    $manager = $ServiceManager::OpenSCManagerW(0, 0, $connect)
    if ($manager -eq 0) { throw [IO.IOException]::new('Cannot open the service manager') }
    $processes = Get-ProcessList
    foreach ($name in $Query['services']) {
        $key = $Hklm.OpenSubKey((Get-OverrideKey $name 'Environment'))
        if ($null -eq $key -or $null -eq $key.GetValue('ImagePath')) { continue }
        $parameters = $key.OpenSubKey('Parameters')
        $id = Get-ServiceProcessId $manager $name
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
                    if ($id -ne 0 -and $process['id'] -eq $id) { Find-Worker $process @() $processes $Query }
                })
        }
    }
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

function Find-Worker($Process, $LaunchedBy, $Processes, $Query) {
    if ($Process['name'] -notmatch $Query['wrappers']) { return Read-Worker $Process $LaunchedBy }
    foreach ($child in $Processes) {
        # Ids are reused: a process older than its "parent" belonged to an earlier one.
        if ($child['parent'] -eq $Process['id'] -and $child['created'] -ge $Process['created'] -and $child['name'] -notmatch $Query['ignored']) {
            Find-Worker $child ($LaunchedBy + $Process['name']) $Processes $Query
        }
    }
}

function Read-Worker($Process, $LaunchedBy) {
    $worker = @{ name = $Process['name']; pid = $Process['id']; launchedBy = $LaunchedBy; environment = $null; problem = $null; apiServers = @() }
    # Twice, because a process that sets a variable may move its block while it is being read.
    try { $started = Read-ProcessParameters $Process['id'] }
    catch {
        try { $started = Read-ProcessParameters $Process['id'] }
        catch {
            $worker['problem'] = Get-SafeCause $_
            return $worker
        }
    }
    $worker['environment'] = [Convert]::ToBase64String($started['environment'])
    if ($Process['name'] -match 'kubelet') { $worker['apiServers'] = @(Read-ApiServer $started) }
    $worker
}

# Only the addresses leave the host: the kubeconfig also holds the kubelet's credentials.
function Read-ApiServer($Started) {
    if ($Started['commandLine'] -notmatch '"--kubeconfig=(?<path>[^"]+)"|--kubeconfig(=|\s+)("(?<path>[^"]+)"|(?<path>[^\s"]+))') { return }
    try { $kubeconfig = [IO.File]::ReadAllText([IO.Path]::Combine($Started['directory'], $Matches['path'])) }
    catch { return } # The kubelet writes this file only once it has joined.
    foreach ($line in $kubeconfig -split '[\n,]') {
        if ($line -match '^[^#]*(?<![\w-])server"?\s*:\s*["'']?(?<url>https?://[^\s"''}]+)') { $Matches['url'] }
    }
}

# Fetches each image's manifest and config with ctr.exe, in containerd's environment. The command
# fetch-object needs no daemon and stores nothing. A blob also proves the host that serves layers.
. "$PSScriptRoot\json.ps1"
. "$PSScriptRoot\process-memory.ps1"

# $Query is { images, timeoutMs }. Returns nothing where no ctr.exe lies beside the running containerd.
function Test-Pull($Query, $Services) {
    $ctr = Find-Ctr $Services
    if ($null -eq $ctr) { return }
    $pulls = @(foreach ($image in $Query['images']) { @{ image = $image; next = $image; fetched = 'nothing'; problem = $null } })
    # An index, a manifest, a config. The images go side by side, so that dead registries do not add up.
    foreach ($step in 1..3) {
        $timer = [Diagnostics.Stopwatch]::StartNew()
        $fetches = @(foreach ($pull in $pulls) { if ($pull['next']) { Start-Fetch $ctr $pull } })
        foreach ($fetch in $fetches) { Complete-Fetch $fetch ([Math]::Max(0, $Query['timeoutMs'] - $timer.ElapsedMilliseconds)) }
    }
    $pulls
}

function Find-Ctr($Services) {
    foreach ($service in $Services) {
        foreach ($worker in $service['processes']) {
            if ($worker['name'] -ne 'containerd') { continue }
            try { $started = Read-ProcessParameters $worker['pid'] }
            catch { continue } # The facts say why.
            $path = [IO.Path]::Combine([IO.Path]::GetDirectoryName($started['program']), 'ctr.exe')
            if (-not [IO.File]::Exists($path)) { continue }
            $block = [Text.Encoding]::Unicode.GetString($started['environment'])
            return @{ path = $path; variables = ($block -split '\x00\x00')[0] -split '\x00'; hosts = Find-HostsFolder $started }
        }
    }
}

# Where containerd's configuration keeps the registries' mirrors and CAs. On Windows there is no default.
function Find-HostsFolder($Started) {
    $config = "$env:ProgramFiles\containerd\config.toml"
    if ($Started['commandLine'] -match '"--?c(onfig)?=(?<path>[^"]+)"|\s--?c(onfig)?(=|\s+)("(?<path>[^"]+)"|(?<path>[^\s"]+))') { $config = $Matches['path'] }
    try { $lines = [IO.File]::ReadAllLines([IO.Path]::Combine($Started['directory'], $config)) }
    catch { return } # containerd runs without one too.
    foreach ($line in $lines) {
        if ($line -notmatch '^\s*config_path\s*=\s*["''](?<list>[^"'']+)') { continue }
        foreach ($folder in $Matches['list'] -replace '\\\\', '\' -split ';') {
            if ([IO.Directory]::Exists($folder)) { return $folder -replace '[\\/]+$' }
        }
    }
}

function Start-Fetch($Ctr, $Pull) {
    $reference = $Pull['next']
    $Pull['next'] = $null
    try {
        $hosts = if ($Ctr['hosts']) { "--hosts-dir ""$($Ctr['hosts'])"" " }
        $start = [Diagnostics.ProcessStartInfo]::new($Ctr['path'], "content fetch-object $hosts$reference")
        $start.UseShellExecute = $false
        $start.RedirectStandardOutput = $true
        $start.RedirectStandardError = $true
        $start.EnvironmentVariables.Clear()
        foreach ($variable in $Ctr['variables']) {
            if ($variable -match '(?s)^([^=]+)=(.*)' -and -not $start.EnvironmentVariables.ContainsKey($Matches[1])) {
                $start.EnvironmentVariables.Add($Matches[1], $Matches[2])
            }
        }
        $process = [Diagnostics.Process]::Start($start)
        @{ pull = $Pull; reference = $reference; process = $process; output = Start-Copy $process.StandardOutput; errors = Start-Copy $process.StandardError }
    }
    catch { $Pull['problem'] = "ctr.exe did not start: $(Get-SafeCause $_)" }
}

function Complete-Fetch($Fetch, [int] $Ms) {
    $pull = $Fetch['pull']
    $process = [Diagnostics.Process] $Fetch['process']
    try {
        if (-not $process.WaitForExit($Ms)) {
            $pull['problem'] = 'no answer in time'
            $process.Kill()
        }
        elseif ($process.ExitCode -ne 0) { $pull['problem'] = [Text.Encoding]::UTF8.GetString((Complete-Copy $Fetch['errors'])) }
        else { Read-Object $pull $Fetch['reference'] (Complete-Copy $Fetch['output']) }
    }
    catch { if ($null -eq $pull['problem']) { $pull['problem'] = 'the answer is not what was asked for' } }
}

# Into a buffer of a fixed size, which is containerd's own limit for a manifest.
function Start-Copy([IO.StreamReader] $Reader) {
    $buffer = [IO.MemoryStream]::new([byte[]]::new(4MB))
    @{ buffer = $buffer; task = $Reader.BaseStream.CopyToAsync($buffer) }
}

function Complete-Copy($Copy) {
    ([Threading.Tasks.Task] $Copy['task']).Wait()
    $buffer = [IO.MemoryStream] $Copy['buffer']
    $buffer.SetLength($buffer.Position)
    , $buffer.ToArray()
}

# ctr prints whatever it gets, a proxy's block page too. Throws unless that is the object asked for.
function Read-Object($Pull, [string] $Reference, [byte[]] $Bytes) {
    $hash = [BitConverter]::ToString([Security.Cryptography.SHA256]::Create().ComputeHash($Bytes)) -replace '-'
    if ($Reference -match '@sha256:(.+)' -and $Matches[1] -ne $hash) { throw [IO.InvalidDataException]::new() }
    if ($Pull['wantsConfig']) {
        $Pull['fetched'] = 'config'
        return
    }
    $manifest = Read-Json ([Text.Encoding]::UTF8.GetString($Bytes))
    $digest = if ($manifest['config']) { $manifest['config']['digest'] } else { (Select-Manifest $manifest['manifests'])['digest'] }
    if ($digest -cnotmatch '^sha256:[0-9a-f]{64}\z') { throw [IO.InvalidDataException]::new() }
    $Pull['fetched'] = 'manifest'
    $Pull['wantsConfig'] = $null -ne $manifest['config']
    $Pull['next'] = "$($Reference -replace '(:[\w.-]+)?(@.*)?$')@$digest"
}

# A mirror may hold only the Windows part of an index.
function Select-Manifest($Entries) {
    foreach ($entry in $Entries) {
        if ($entry['platform'] -and $entry['platform']['os'] -eq 'windows') { return $entry }
    }
    $Entries[0]
}

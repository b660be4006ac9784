# Reads what another process was started with. Nothing else shows it: a new login gets the
# registry's values, and Process.StartInfo gets the caller's.
. "$PSScriptRoot\native.ps1"

$Memory = Import-NativeFunction @(
    @('kernel32.dll', 'OpenProcess', [long], @([int], [int], [int])),
    @('ntdll.dll', 'RtlAdjustPrivilege', [int], @([int], [int], [int], [byte[]])),
    @('ntdll.dll', 'NtQueryInformationProcess', [int], @([long], [int], [byte[]], [int], [long])),
    @('ntdll.dll', 'NtReadVirtualMemory', [int], @([long], [long], [byte[]], [long], [long]))
)

function Add-Evidence($Worker) {
    # Twice, because a process that sets a variable may move its block while it is being read.
    try { $started = Read-ProcessParameters $Worker['pid'] }
    catch {
        try { $started = Read-ProcessParameters $Worker['pid'] }
        catch {
            $Worker['problem'] = Get-SafeCause $_
            return
        }
    }
    $Worker['environment'] = [Convert]::ToBase64String($started['environment'])
    if ($Worker['name'] -match 'kubelet') { $Worker['apiServers'] = @(Read-ApiServer $started) }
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

# Returns the raw environment block, and the program, command line and directory. Throws on failure.
function Read-ProcessParameters([int] $Id) {
    $seDebugPrivilege = 20
    $queryAndRead = 0x0410
    $privilegeNotHeld = 0xC0000061
    $status = $Memory::RtlAdjustPrivilege($seDebugPrivilege, 1, 0, [byte[]]::new(1))
    $process = $Memory::OpenProcess($queryAndRead, 0, $Id)
    if ($process -eq 0) {
        if ($status -eq $privilegeNotHeld) { throw [IO.IOException]::new('the account lacks the user right "Debug programs", SeDebugPrivilege') }
        throw [IO.IOException]::new('security software may guard the process, or it has just ended')
    }

    # On x64: PROCESS_BASIC_INFORMATION, then the PEB, then RTL_USER_PROCESS_PARAMETERS.
    $basics = [byte[]]::new(48)
    $null = $Memory::NtQueryInformationProcess($process, 0, $basics, 48, 0)
    $peb = Read-Memory $process ([BitConverter]::ToInt64($basics, 0x08)) 0x28
    $parameters = Read-Memory $process ([BitConverter]::ToInt64($peb, 0x20)) 0x3F8
    @{
        directory   = Read-UnicodeString $process $parameters 0x38
        program     = Read-UnicodeString $process $parameters 0x60
        commandLine = Read-UnicodeString $process $parameters 0x70
        environment = Read-Memory $process ([BitConverter]::ToInt64($parameters, 0x80)) ([BitConverter]::ToInt64($parameters, 0x3F0))
    }
}

function Read-UnicodeString([long] $Process, [byte[]] $Structure, [int] $Offset) {
    $length = [BitConverter]::ToInt64($Structure, $Offset) -band 0xFFFF
    if ($length -eq 0) { return '' }
    [Text.Encoding]::Unicode.GetString((Read-Memory $Process ([BitConverter]::ToInt64($Structure, $Offset + 8)) $length))
}

function Read-Memory([long] $Process, [long] $Address, [long] $Size) {
    if ($Size -le 0 -or $Size -gt 4MB) { throw [IO.IOException]::new('the memory of the process is not laid out as expected') }
    $bytes = [byte[]]::new([int] $Size)
    $status = $Memory::NtReadVirtualMemory($Process, $Address, $bytes, $Size, 0)
    if ($status -ne 0) { throw [IO.IOException]::new('Windows refused to read the memory of the process (status 0x{0:X8})' -f $status) }
    , $bytes
}

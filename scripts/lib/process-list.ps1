# Lists processes with their parents, which otherwise takes CIM.
. "$PSScriptRoot\native.ps1"

# In order of creation.
function Get-ProcessList {
    $native = Import-NativeFunction (, @('ntdll.dll', 'NtQuerySystemInformation', [int], @([int], [IntPtr], [int], [long])))
    $marshal = [Runtime.InteropServices.Marshal]
    $systemProcessInformation = 5
    $bufferTooSmall = 0xC0000004
    $size = 512KB
    do {
        $size *= 2
        # Freed when this short-lived process ends.
        $buffer = $marshal::AllocHGlobal($size)
        $status = $native::NtQuerySystemInformation($systemProcessInformation, $buffer, $size, 0)
    } while ($status -eq $bufferTooSmall -and $size -lt 256MB)
    if ($status -ne 0) { throw [IO.IOException]::new('Windows did not list its processes (status 0x{0:X8})' -f $status) }

    # The offsets are those of SYSTEM_PROCESS_INFORMATION on x64.
    $entry = 0
    do {
        $image = $marshal::PtrToStringUni($marshal::ReadIntPtr($buffer, $entry + 0x40))
        @{
            name    = "$image".ToLowerInvariant() -replace '\.exe$'
            created = $marshal::ReadInt64($buffer, $entry + 0x20)
            place   = $entry
            id      = $marshal::ReadInt32($buffer, $entry + 0x50)
            parent  = $marshal::ReadInt32($buffer, $entry + 0x58)
        }
        $next = $marshal::ReadInt32($buffer, $entry)
        $entry += $next
    } while ($next -ne 0)
}

# Ids are reused, so a process that started before its "parent" belonged to an earlier one.
# Its place in the list tells the order even where the clock was set back between the two.
function Test-StartedAfter($Process, $Other) {
    $Process['place'] -gt $Other['place'] -or $Process['created'] -gt $Other['created']
}

# The host's own, which started before any container's.
function Find-ServiceManager($Processes) {
    foreach ($process in $Processes) {
        if ($process['name'] -eq 'services') { return $process }
    }
    throw [IO.IOException]::new('There is no services.exe to tell when this boot began')
}

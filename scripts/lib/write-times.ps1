# Takes the place of process-memory.ps1 under "verification: boot". It opens no process, and tells
# instead which registry keys were written after a service got its values. All times are this host's.
. "$PSScriptRoot\native.ps1"
. "$PSScriptRoot\registry.ps1"

$KeyInformation = Import-NativeFunction (, @('ntdll.dll', 'NtQueryKey', [int], @([Microsoft.Win32.SafeHandles.SafeRegistryHandle], [int], [byte[]], [int], [int[]])))

function Add-Evidence($Worker, $Service, $Processes) {
    # Even a service that starts late may get the variables that the service manager read at boot.
    $booted = (Find-ServiceManager $Processes)['created']
    $key = $Service['key']
    $Worker['writtenSince'] = @{
        variables = Test-WrittenSince $Hklm.OpenSubKey($EnvironmentKey) $booted
        overrides = (Test-WrittenSince $key $Service['created']) -or (Test-WrittenSince $key.OpenSubKey('Parameters') $Service['created'])
    }
}

function Test-WrittenSince($Key, [long] $Time) {
    if ($null -eq $Key) { return $false }
    # KEY_BASIC_INFORMATION: the time of the last write, then a name of up to 255 characters.
    $basics = [byte[]]::new(1024)
    $status = $KeyInformation::NtQueryKey($Key.Handle, 0, $basics, 1024, [int[]]::new(1))
    if ($status -ne 0) { throw [IO.IOException]::new('Windows did not say when a key was written (status 0x{0:X8})' -f $status) }
    [BitConverter]::ToInt64($basics, 0) -gt $Time
}

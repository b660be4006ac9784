# Which machine this is, and which of its boots. Reading it writes nothing.
. "$PSScriptRoot\registry.ps1"
. "$PSScriptRoot\process-list.ps1"

function Get-HostIdentity {
    $name = [Environment]::MachineName
    $guid = $Hklm.OpenSubKey('SOFTWARE\Microsoft\Cryptography').GetValue('MachineGuid')
    $prefetch = $Hklm.OpenSubKey('SYSTEM\CurrentControlSet\Control\Session Manager\Memory Management\PrefetchParameters')
    $counter = if ($null -ne $prefetch) { $prefetch.GetValue('BootId') }
    $bootId = if ($null -ne $counter) { "$counter" } else { $null }
    @{
        machine      = "$name/$guid"
        boot         = if ($null -ne $bootId) { $bootId } else { Get-BootStamp }
        computerName = $name
        bootId       = $bootId
    }
}

# A process's creation time is recorded once, whereas LastBootUpTime moves with the clock.
# The list is in order of creation, so the host's service manager comes before any container's.
function Get-BootStamp {
    foreach ($process in Get-ProcessList) {
        if ($process.name -eq 'services') { return "started-$($process.created)" }
    }
    throw [IO.IOException]::new('There is neither a BootId nor a services.exe to tell this boot from another')
}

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
function Get-BootStamp {
    "started-$((Find-ServiceManager (Get-ProcessList))['created'])"
}

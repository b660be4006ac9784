# Every change first checks the machine and its boot, so a late or misdirected call does no harm.
. "$PSScriptRoot\identity.ps1"

function Assert-HostIdentity($Expected) {
    $actual = Get-HostIdentity
    if ($actual.machine -ne $Expected.machine) {
        throw (New-Failure 'wrong-machine' "This is $($actual.machine), not $($Expected.machine)")
    }
    if ($actual.boot -ne $Expected.boot) {
        throw (New-Failure 'wrong-boot' 'The host has restarted since it was observed')
    }
}

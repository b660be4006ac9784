# Schedules an orderly restart, which runs the shutdown scripts. A delay lets the reply leave first.
. "$PSScriptRoot\lib\operation.ps1"
. "$PSScriptRoot\lib\fence.ps1"
. "$PSScriptRoot\lib\files-write.ps1"

$AlreadyScheduled = 1190
$InProgress = 1115

function Invoke-Shutdown([string] $Arguments) {
    $start = [Diagnostics.ProcessStartInfo]::new("$SystemRoot\System32\shutdown.exe", $Arguments)
    $start.UseShellExecute = $false
    $process = [Diagnostics.Process]::Start($start)
    if (-not $process.WaitForExit(30000)) { throw (New-Failure 'host-no-reply' 'shutdown.exe did not end within 30s') }
    $process.ExitCode
}

Invoke-Operation $args[0] {
    param($Request)
    Assert-HostIdentity $Request.expect
    Invoke-Exclusively {
        # p:4:1 is "planned, application maintenance" in the event log.
        $restart = '/r /f /t 2 /d p:4:1 /c "wproxy is applying proxy settings"'
        $code = Invoke-Shutdown $restart
        if ($code -eq $AlreadyScheduled) {
            # Replace the scheduled shutdown: it may be hours away, or a power-off.
            $null = Invoke-Shutdown '/a'
            $code = Invoke-Shutdown $restart
        }
        if ($code -ne 0 -and $code -ne $InProgress) {
            $cause = [ComponentModel.Win32Exception]::new($code).Message
            throw (New-Failure 'restart-refused' "shutdown.exe refused the restart with error ${code}: $cause")
        }
    }
    @{}
}

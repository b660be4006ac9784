# Starts a cmd.exe that waits, reads its memory as wproxy reads a service, and ends it.
. "$PSScriptRoot\..\..\..\scripts\lib\operation.ps1"
. "$PSScriptRoot\..\..\..\scripts\lib\process-list.ps1"
. "$PSScriptRoot\..\..\..\scripts\lib\process-memory.ps1"

Invoke-Operation $args[0] {
    param($Request)
    $start = [Diagnostics.ProcessStartInfo]::new("$env:SystemRoot\System32\cmd.exe", "/d /q /k rem $($Request['scratch'])")
    $start.UseShellExecute = $false
    $start.RedirectStandardInput = $true
    $start.RedirectStandardOutput = $true
    $start.EnvironmentVariables['WPROXY_CHECK'] = $Request['planted']
    $child = [Diagnostics.Process]::Start($start)
    try {
        # cmd.exe moves its environment while it starts.
        [Threading.Thread]::Sleep(1000)
        $started = Read-ProcessParameters $child.Id
        $variables = [Text.Encoding]::Unicode.GetString([byte[]] $started['environment']) -split '\0'
        @{
            commandLine = $started['commandLine']
            hasVariable = $variables -ccontains "WPROXY_CHECK=$($Request['planted'])"
            order       = @(foreach ($process in Get-ProcessList) {
                    if ($process['id'] -eq $child.Id) { 'child' }
                    elseif ($process['id'] -eq $PID) { 'parent' }
                    elseif ($process['name'] -eq 'services') { 'services' }
                })
        }
    }
    finally { if (-not $child.HasExited) { $child.Kill() } }
}

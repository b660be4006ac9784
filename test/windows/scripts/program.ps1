# Runs a program from System32, and gives its exit code.
. "$PSScriptRoot\..\..\..\scripts\lib\operation.ps1"

Invoke-Operation $args[0] {
    param($Request)
    $start = [Diagnostics.ProcessStartInfo]::new("$env:SystemRoot\System32\$($Request['program'])", [string] $Request['arguments'])
    $start.UseShellExecute = $false
    # gpupdate may ask whether to restart, and takes the end of its input for a no.
    $start.RedirectStandardInput = $true
    $process = [Diagnostics.Process]::Start($start)
    $process.StandardInput.Close()
    if (-not $process.WaitForExit(120000)) { throw [IO.IOException]::new("$($Request['program']) did not end within 2 minutes") }
    @{ code = $process.ExitCode }
}

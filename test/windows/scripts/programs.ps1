# Runs programs from System32 in turn, and gives their exit codes. If the first fails, no other runs.
. "$PSScriptRoot\..\..\..\scripts\lib\operation.ps1"

Invoke-Operation $args[0] {
    param($Request)
    $codes = @()
    foreach ($command in $Request['commands']) {
        $start = [Diagnostics.ProcessStartInfo]::new("$env:SystemRoot\System32\$($command['program'])", [string] $command['arguments'])
        $start.UseShellExecute = $false
        # gpupdate may ask whether to restart, and takes the end of its input for a no.
        $start.RedirectStandardInput = $true
        $process = [Diagnostics.Process]::Start($start)
        $process.StandardInput.Close()
        if (-not $process.WaitForExit(120000)) { throw [IO.IOException]::new("$($command['program']) did not end within 2 minutes") }
        $codes += $process.ExitCode
        if ($codes[0] -ne 0) { break }
    }
    @{ codes = $codes }
}

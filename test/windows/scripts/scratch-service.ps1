# Starts a scratch service before and after a scratch machine variable is set, and removes both.
# The service is a cmd.exe that writes down the variable and ends, so Windows calls each start a failure.
. "$PSScriptRoot\..\..\..\scripts\lib\operation.ps1"
. "$PSScriptRoot\..\..\..\scripts\lib\registry-write.ps1"
. "$PSScriptRoot\scratch-name.ps1"

function Invoke-ServiceControl([string] $Arguments) {
    $start = [Diagnostics.ProcessStartInfo]::new("$env:SystemRoot\System32\sc.exe", $Arguments)
    $start.UseShellExecute = $false
    $start.RedirectStandardOutput = $true
    $null = [Diagnostics.Process]::Start($start).WaitForExit(60000)
}

# Null if the service did not run.
function Test-ServiceSees([string] $Name, [string] $File) {
    [IO.File]::Delete($File)
    Invoke-ServiceControl "start $Name"
    if ([IO.File]::Exists($File)) { [IO.File]::ReadAllText($File) -match '=seen' } else { $null }
}

Invoke-Operation $args[0] {
    param($Request)
    $name = Get-ScratchName $Request
    $variable = "$($name -replace '-', '_')_SERVICE"
    $folder = "$env:SystemRoot\$name-service"
    $environment = $Hklm.OpenSubKey($EnvironmentKey, $true)
    try {
        $null = [IO.Directory]::CreateDirectory($folder)
        Invoke-ServiceControl "create $name binPath= ""$env:SystemRoot\System32\cmd.exe /d /c set $variable > $folder\seen"""
        $before = Test-ServiceSees $name "$folder\seen"
        Write-RegistryValue $environment $variable @{ kind = 'String'; value = 'seen' }
        @{ before = $before; after = Test-ServiceSees $name "$folder\seen" }
    }
    finally {
        Write-RegistryValue $environment $variable $null
        Invoke-ServiceControl "delete $name"
        [IO.Directory]::Delete($folder, $true)
    }
}

# Lists what is left under the scratch name. Writes nothing.
. "$PSScriptRoot\..\..\..\scripts\lib\operation.ps1"
. "$PSScriptRoot\..\..\..\scripts\lib\registry.ps1"

Invoke-Operation $args[0] {
    param($Request)
    $name = $Request['scratch']
    $left = @(
        if ([IO.Directory]::Exists("$env:SystemRoot\$name")) { "$env:SystemRoot\$name" }
        foreach ($parent in @('SOFTWARE') + $Request['storeKeys']) {
            if ($null -ne $Hklm.OpenSubKey("$parent\$name")) { "HKLM\$parent\$name" }
        }
        if ($null -ne $Hklm.OpenSubKey($EnvironmentKey).GetValue($Request['variable'])) { "the machine variable $($Request['variable'])" }
    )
    @{ left = $left }
}

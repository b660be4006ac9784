# Lists what any run of the suite has left under a scratch name. Writes nothing.
. "$PSScriptRoot\..\..\..\scripts\lib\operation.ps1"
. "$PSScriptRoot\..\..\..\scripts\lib\registry.ps1"

Invoke-Operation $args[0] {
    param($Request)
    $left = @(
        [IO.Directory]::GetDirectories($env:SystemRoot, 'wproxy-check-*')
        foreach ($parent in @('SOFTWARE', 'SYSTEM\CurrentControlSet\Services') + $Request['storeKeys']) {
            $key = $Hklm.OpenSubKey($parent)
            if ($null -eq $key) { continue }
            foreach ($name in $key.GetSubKeyNames()) { if ($name -like 'wproxy-check-*') { "HKLM\$parent\$name" } }
        }
        foreach ($name in $Hklm.OpenSubKey($EnvironmentKey).GetValueNames()) {
            if ($name -like 'WPROXY_CHECK_*') { "the machine variable $name" }
        }
    )
    @{ left = $left }
}

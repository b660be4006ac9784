# Writes values to a scratch registry key as wproxy writes variables, and removes the key.
. "$PSScriptRoot\..\..\..\scripts\lib\operation.ps1"
. "$PSScriptRoot\..\..\..\scripts\lib\registry-write.ps1"
. "$PSScriptRoot\..\..\..\scripts\lib\write-times.ps1"
. "$PSScriptRoot\scratch-name.ps1"

Invoke-Operation $args[0] {
    param($Request)
    $path = "SOFTWARE\$(Get-ScratchName $Request)"
    # Registry times are as coarse as the system's timer.
    $margin = [TimeSpan]::FromSeconds(2).Ticks
    try {
        $key = $Hklm.CreateSubKey($path)
        $before = [DateTime]::UtcNow.ToFileTimeUtc() - $margin
        foreach ($value in $Request['values']) { Write-RegistryValue $key $value['name'] $value }
        $after = [DateTime]::UtcNow.ToFileTimeUtc() + $margin
        @{
            values       = @(Read-RegistryValues $key)
            writtenSince = @{ before = Test-WrittenSince $key $before; after = Test-WrittenSince $key $after }
        }
    }
    finally { $Hklm.DeleteSubKeyTree($path, $false) }
}

# Writes registry values in the form that registry.ps1 reads, and reads each one back.
. "$PSScriptRoot\registry.ps1"

# $Stored is { kind, value }, or $null to delete.
function Write-RegistryValue($Key, [string] $Name, $Stored) {
    if ($null -eq $Stored) { $Key.DeleteValue($Name, $false) }
    else { $Key.SetValue($Name, (ConvertTo-RegistryData $Stored), [Microsoft.Win32.RegistryValueKind] $Stored.kind) }
    $Key.Flush()

    $found = $null
    foreach ($value in Read-RegistryValues $Key) { if ($value.name -eq $Name) { $found = $value } }
    if (-not (Test-SameValue $found $Stored)) { throw [IO.IOException]::new('the registry does not hold what was written') }
}

# Ordinal: even -ceq overlooks some differences.
function Test-SameValue($One, $Other) {
    if ($null -eq $One -or $null -eq $Other) { return $null -eq $One -and $null -eq $Other }
    $One.kind -eq $Other.kind -and [string]::Equals($One.value, $Other.value)
}

function ConvertTo-RegistryData($Stored) {
    $items = @(if ($Stored.value.Length -gt 0) { $Stored.value -split "`n" })
    switch ($Stored.kind) {
        'MultiString' { , [string[]] $items }
        'Binary' { , [byte[]] $items }
        'None' { , [byte[]] $items }
        'DWord' { [int] $Stored.value }
        'QWord' { [long] $Stored.value }
        default { [string] $Stored.value }
    }
}

# Registry values as { name, kind, value }, where the value is text and an array has one item a line.
# Keys are named from HKLM. Those opened for reading close when this short-lived process ends.

$Hklm = [Microsoft.Win32.Registry]::LocalMachine
$EnvironmentKey = 'SYSTEM\CurrentControlSet\Control\Session Manager\Environment'

function Read-RegistryValues($Key) {
    foreach ($name in $Key.GetValueNames()) {
        $data = $Key.GetValue($name, $null, [Microsoft.Win32.RegistryValueOptions]::DoNotExpandEnvironmentNames)
        @{ name = $name; kind = "$($Key.GetValueKind($name))"; value = $data -join "`n" }
    }
}

# The key and all below it, parents first.
function Read-RegistryTree([string] $Path) {
    $key = $Hklm.OpenSubKey($Path)
    if ($null -eq $key) { return }
    @{ path = $Path; values = @(Read-RegistryValues $key) }
    foreach ($child in $key.GetSubKeyNames()) { Read-RegistryTree "$Path\$child" }
}

function Get-OverrideKey([string] $Service, [string] $Layer) {
    $key = "SYSTEM\CurrentControlSet\Services\$Service"
    if ($Layer -eq 'Environment') { $key } else { "$key\Parameters" }
}

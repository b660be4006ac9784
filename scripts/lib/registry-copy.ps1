# Copies registry values byte for byte. .NET cannot write all that Windows stores: a script's
# ExecTime, for one, is a REG_QWORD of 16 bytes.
. "$PSScriptRoot\native.ps1"

$RawRegistry = Import-NativeFunction @(
    @('advapi32.dll', 'RegQueryValueExW', [int], @([Microsoft.Win32.SafeHandles.SafeRegistryHandle], [string], [long], [int[]], [byte[]], [int[]])),
    @('advapi32.dll', 'RegSetValueExW', [int], @([Microsoft.Win32.SafeHandles.SafeRegistryHandle], [string], [int], [int], [byte[]], [int]))
)

function Read-RawValues($Key) {
    foreach ($name in $Key.GetValueNames()) {
        $type = [int[]]::new(1)
        $size = [int[]]::new(1)
        Assert-Success $RawRegistry::RegQueryValueExW($Key.Handle, $name, 0, $type, $null, $size)
        $bytes = [byte[]]::new($size[0])
        Assert-Success $RawRegistry::RegQueryValueExW($Key.Handle, $name, 0, $type, $bytes, $size)
        @{ name = $name; type = $type[0]; bytes = $bytes }
    }
}

function Write-RawValue($Key, $Value) {
    Assert-Success $RawRegistry::RegSetValueExW($Key.Handle, $Value.name, 0, $Value.type, $Value.bytes, $Value.bytes.Length)
    $Key.Flush()
}

function Assert-Success([int] $Code) {
    if ($Code -ne 0) { throw [ComponentModel.Win32Exception]::new($Code) }
}

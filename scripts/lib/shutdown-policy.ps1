# The host's shutdown scripts, and what decides whether Antrea's cleanup may be one of them.
. "$PSScriptRoot\files.ps1"
. "$PSScriptRoot\registry.ps1"
. "$PSScriptRoot\native.ps1"

$FileSecurity = Import-NativeFunction (, @('advapi32.dll', 'GetFileSecurityW', [int], @([string], [int], [byte[]], [int], [int[]])))

function Read-ShutdownPolicy($Query) {
    $cleanup = Read-CleanupScript $Query['script']
    @{
        systemRoot   = $SystemRoot
        script       = $cleanup
        hasFolder    = [IO.Directory]::Exists("$SystemRoot\$($Query['folder'])")
        services     = @(foreach ($name in $Query['services']) {
                if ($null -ne $Hklm.OpenSubKey((Get-OverrideKey $name 'Environment'))) { $name }
            })
        login        = "$([Security.Principal.WindowsIdentity]::GetCurrent().get_User())"
        security     = @(if ($null -ne $cleanup) { foreach ($path in $Query['guarded']) { Read-Security $path } })
        keys         = @(foreach ($tree in $Query['trees']) { Read-RegistryTree $tree })
        files        = @(foreach ($path in $Query['files']) {
                $content = Read-FileContent "$SystemRoot\$path"
                if ($null -ne $content) { @{ path = $path; content = $content } }
            })
    }
}

# Any user may be able to lock or fill this file, and that must not fail the whole check.
function Read-CleanupScript([string] $Path) {
    if (-not [IO.File]::Exists($Path)) { return $null }
    try { if ([IO.FileInfo]::new($Path).Length -le 256KB) { Read-FileContent $Path } else { $null } }
    catch { $null }
}

# The owner and the access list, as a security descriptor. Nothing if Windows gives none.
function Read-Security([string] $Path) {
    $ownerAndDacl = 0x5
    $size = [int[]]::new(1)
    $null = $FileSecurity::GetFileSecurityW($Path, $ownerAndDacl, [byte[]]::new(0), 0, $size)
    $descriptor = [byte[]]::new($size[0])
    if ($FileSecurity::GetFileSecurityW($Path, $ownerAndDacl, $descriptor, $size[0], $size) -ne 0) {
        @{ path = $Path; descriptor = [Convert]::ToBase64String($descriptor) }
    }
}

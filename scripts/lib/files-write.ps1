# Replaces files atomically. Limits wproxy's folder to administrators, and to one writer at a time.
. "$PSScriptRoot\files.ps1"
. "$PSScriptRoot\native.ps1"

$FileSystem = Import-NativeFunction @(
    @('kernel32.dll', 'MoveFileExW', [int], @([string], [string], [int])),
    @('advapi32.dll', 'SetNamedSecurityInfoW', [int], @([string], [int], [int], [long], [long], [byte[]], [long]))
)

# A call whose connection was cut may still be running when the next one arrives.
function Invoke-Exclusively([scriptblock] $Work) {
    if (-not [IO.Directory]::Exists($OwnFolder)) { Protect-OwnFolder }
    $lock = $null
    for ($tries = 60; $null -eq $lock; $tries--) {
        if ($tries -eq 0) { throw (New-Failure 'host-busy' 'Another wproxy call is still changing this host') }
        try { $lock = [IO.File]::Open("$OwnFolder\lock", 'OpenOrCreate', 'Write', 'None') }
        catch [IO.IOException] {
            $sharingViolation = 0x80070020
            if ($_.Exception.GetBaseException().HResult -ne $sharingViolation) { throw }
            [Threading.Thread]::Sleep(500)
        }
    }
    try { $null = & $Work } finally { $lock.Dispose() }
}

# Call it before every write to the folder.
function Protect-OwnFolder {
    $null = [IO.Directory]::CreateDirectory($OwnFolder)
    # Full control for SYSTEM and Administrators. P: nothing is inherited.
    $entries = '(A;OICI;FA;;;SY)(A;OICI;FA;;;BA)'
    if ("D:P$entries", "D:PAI$entries" -notcontains (Read-Dacl $OwnFolder)) { Write-ProtectedDacl $OwnFolder "D:$entries" }
}

function Read-Dacl([string] $Folder) {
    [Security.AccessControl.DirectorySecurity]::new($Folder, 'Access').GetSecurityDescriptorSddlForm('Access')
}

# Set-Acl would also write the audit list, which needs SeSecurityPrivilege.
function Write-ProtectedDacl([string] $Folder, [string] $Sddl) {
    $dacl = [Security.AccessControl.RawSecurityDescriptor]::new($Sddl).DiscretionaryAcl
    $bytes = [byte[]]::new($dacl.BinaryLength)
    $dacl.GetBinaryForm($bytes, 0)
    $fileObject = 1
    $protectedDacl = 0x80000004
    $code = $FileSystem::SetNamedSecurityInfoW($Folder, $fileObject, $protectedDacl, 0, 0, $bytes, 0)
    if ($code -ne 0) {
        throw (New-Failure 'write-failed' "Cannot limit $Folder to administrators: $([ComponentModel.Win32Exception]::new($code).Message)")
    }
}

# $Content is base64, or $null to delete. A crash leaves either the old file or the new one.
function Write-FileContent([string] $Path, $Content) {
    if ($null -eq $Content) { return [IO.File]::Delete($Path) }
    $null = [IO.Directory]::CreateDirectory([IO.Path]::GetDirectoryName($Path))
    $draft = "$Path.new"
    $bytes = [Convert]::FromBase64String($Content)
    [IO.File]::Delete($draft)
    $stream = [IO.File]::Create($draft)
    try {
        $stream.Write($bytes, 0, $bytes.Length)
        $stream.Flush($true)
    }
    finally { $stream.Dispose() }
    if ([IO.File]::Exists($Path)) {
        [IO.File]::SetAttributes($draft, [IO.File]::GetAttributes($Path) -band [IO.FileAttributes]::Hidden)
    }

    # A reader or a virus scanner may hold the file for a moment.
    $replaceAndFlush = 0x9
    for ($tries = 20; $FileSystem::MoveFileExW($draft, $Path, $replaceAndFlush) -eq 0; $tries--) {
        if ($tries -eq 0) {
            [IO.File]::Delete($draft)
            throw (New-Failure 'write-failed' "Cannot replace ${Path}: it is read-only or in use")
        }
        [Threading.Thread]::Sleep(100)
    }
}

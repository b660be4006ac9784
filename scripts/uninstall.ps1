# Deletes the ledger and wproxy's folder. The caller has unregistered the shutdown script.
. "$PSScriptRoot\lib\operation.ps1"
. "$PSScriptRoot\lib\fence.ps1"
. "$PSScriptRoot\lib\files-write.ps1"

Invoke-Operation $args[0] {
    param($Request)
    Assert-HostIdentity $Request.expect
    Invoke-Exclusively {
        # An interrupted write leaves a draft, which may hold a password too.
        foreach ($path in [IO.Directory]::GetFileSystemEntries($OwnFolder)) {
            if ($path -like '*.new') { [IO.File]::Delete($path) }
        }
        [IO.File]::Delete($LedgerFile)
    }
    [IO.File]::Delete("$OwnFolder\lock")
    # The folder stays if it holds other files.
    if ([IO.Directory]::GetFileSystemEntries($OwnFolder).Length -eq 0) { [IO.Directory]::Delete($OwnFolder) }
    @{}
}

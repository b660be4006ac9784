# Only administrators can create anything in the Windows folder, unlike in ProgramData or C:\.
$SystemRoot = $env:SystemRoot
$OwnFolder = "$SystemRoot\wproxy"
$LedgerFile = "$OwnFolder\ledger.json"

# Base64, or $null when there is no such file.
function Read-FileContent([string] $Path) {
    # -1 means "not found" and nothing else, whereas Exists also says "no" when access is denied.
    if ([int] [IO.FileInfo]::new($Path).Attributes -eq -1) { $null }
    else { [Convert]::ToBase64String([IO.File]::ReadAllBytes($Path)) }
}

# Only administrators can create anything in the Windows folder, unlike in ProgramData or C:\.
$SystemRoot = $env:SystemRoot
$OwnFolder = "$SystemRoot\wproxy"
$LedgerFile = "$OwnFolder\ledger.json"

# Base64, or $null when there is no such file.
function Read-FileContent([string] $Path) {
    # File.Exists would also answer "no" for a folder that we may not read.
    $folder = [IO.Path]::GetDirectoryName($Path)
    if ([IO.Directory]::Exists($folder) -and [IO.Directory]::GetFileSystemEntries($folder, [IO.Path]::GetFileName($Path)).Length -gt 0) {
        [Convert]::ToBase64String([IO.File]::ReadAllBytes($Path))
    }
    else { $null }
}

# Puts an empty script in a scratch folder, to stand in for Antrea's cleanup, or removes the folder.
. "$PSScriptRoot\..\..\..\scripts\lib\operation.ps1"
. "$PSScriptRoot\..\..\..\scripts\lib\files-write.ps1"
. "$PSScriptRoot\scratch-name.ps1"

Invoke-Operation $args[0] {
    param($Request)
    $OwnFolder = "$SystemRoot\$(Get-ScratchName $Request)"
    if ($Request['present']) {
        Protect-OwnFolder
        [IO.File]::WriteAllText("$OwnFolder\cleanup.ps1", 'param()')
    }
    elseif ([IO.Directory]::Exists($OwnFolder)) { [IO.Directory]::Delete($OwnFolder, $true) }
    @{}
}

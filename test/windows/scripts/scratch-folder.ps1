# Treats a scratch folder as wproxy treats its own, and removes it.
. "$PSScriptRoot\..\..\..\scripts\lib\operation.ps1"
. "$PSScriptRoot\..\..\..\scripts\lib\files-write.ps1"
. "$PSScriptRoot\scratch-name.ps1"

function Get-LockRefusal {
    try { [IO.File]::Open("$OwnFolder\lock", 'OpenOrCreate', 'Write', 'None').Dispose() }
    catch [IO.IOException] { '{0:X8}' -f $_.Exception.GetBaseException().HResult }
}

Invoke-Operation $args[0] {
    param($Request)
    $OwnFolder = "$SystemRoot\$(Get-ScratchName $Request)"
    $found = @{}
    try {
        Protect-OwnFolder
        $found['dacl'] = Read-Dacl $OwnFolder
        Invoke-Exclusively { $found['lockRefusal'] = Get-LockRefusal }
        foreach ($content in $Request['contents']) { Write-FileContent "$OwnFolder\file" $content }
        $found['content'] = Read-FileContent "$OwnFolder\file"
        $found['missing'] = Read-FileContent "$OwnFolder\file.new"
    }
    finally { if ([IO.Directory]::Exists($OwnFolder)) { [IO.Directory]::Delete($OwnFolder, $true) } }
    $found
}

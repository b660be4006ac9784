# Applies the edits that register or unregister the Antrea shutdown script. The caller has merged
# them with other people's scripts, so nothing is applied if any of those has changed since.
. "$PSScriptRoot\lib\operation.ps1"
. "$PSScriptRoot\lib\fence.ps1"
. "$PSScriptRoot\lib\files-write.ps1"
. "$PSScriptRoot\lib\registry-write.ps1"
. "$PSScriptRoot\lib\registry-copy.ps1"

function Test-FileUnchanged($Edit) {
    [object]::Equals((Read-FileContent "$SystemRoot\$($Edit.path)"), $Edit.before)
}

function Test-KeyUnchanged($Edit) {
    $key = $Hklm.OpenSubKey($Edit.path)
    if ($null -eq $key -or $null -eq $Edit.before) { return $null -eq $key -and $null -eq $Edit.before }
    $values = @(Read-RegistryValues $key)
    if ($values.Count -ne $Edit.before.Count) { return $false }
    for ($index = 0; $index -lt $values.Count; $index++) {
        if (-not (Test-SameValue $values[$index] $Edit.before[$index])) { return $false }
    }
    $true
}

# $Originals holds the values of each key that moves, by its old path.
function Write-Key($Edit, $Originals) {
    if ($null -eq $Edit.after) { return $Hklm.DeleteSubKeyTree($Edit.path, $false) }
    $key = $Hklm.CreateSubKey($Edit.path)
    if ($Edit.from) { foreach ($value in $Originals[$Edit.from]) { Write-RawValue $key $value } }
    else { foreach ($value in $Edit.after) { Write-RegistryValue $key $value.name $value } }
    $kept = foreach ($value in $Edit.after) { $value.name }
    foreach ($name in $key.GetValueNames()) {
        if ($kept -notcontains $name) { Write-RegistryValue $key $name $null }
    }
}

Invoke-Operation $args[0] {
    param($Request)
    Assert-HostIdentity $Request.expect
    if ($Request.files.Count + $Request['keys'].Count -eq 0 -and -not $Request['folder']) { return @{} }
    Protect-OwnFolder
    Invoke-Exclusively {
        $changed = @(
            foreach ($edit in $Request.files) { if (-not (Test-FileUnchanged $edit)) { $edit.path } }
            foreach ($edit in $Request['keys']) { if (-not (Test-KeyUnchanged $edit)) { $edit.path } }
        )
        if ($changed.Count -gt 0) { throw (New-Failure 'shutdown-policy-changed' "$($changed[0]) changed since it was read") }
        $originals = @{}
        foreach ($edit in $Request['keys']) {
            if ($edit.from) { $originals[$edit.from] = @(Read-RawValues $Hklm.OpenSubKey($edit.from)) }
        }
        if ($Request['folder']) { $null = [IO.Directory]::CreateDirectory("$SystemRoot\$($Request['folder'])") }
        foreach ($edit in $Request.files) { Write-FileContent "$SystemRoot\$($edit.path)" $edit.after }
        foreach ($edit in $Request['keys']) { Write-Key $edit $originals }
    }
    @{}
}

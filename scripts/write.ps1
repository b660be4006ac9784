# Writes the ledger, then the values, then the ledger again, so that an interrupted write can be
# completed or undone.
. "$PSScriptRoot\lib\operation.ps1"
. "$PSScriptRoot\lib\fence.ps1"
. "$PSScriptRoot\lib\files-write.ps1"
. "$PSScriptRoot\lib\registry-write.ps1"
. "$PSScriptRoot\lib\certificates.ps1"
. "$PSScriptRoot\lib\winhttp.ps1"

function Write-Variable($Variable) {
    Write-RegistryValue $Hklm.OpenSubKey($EnvironmentKey, $true) $Variable.name $Variable.stored
}

function Write-Override($Override) {
    $key = $Hklm.OpenSubKey((Get-OverrideKey $Override.service $Override.layer), $true)
    # The service has been uninstalled since it was observed.
    if ($null -eq $key) { return }
    # An empty list is deleted, since it can keep a service from starting.
    $stored = if ($Override.entries.Count -gt 0) { @{ kind = 'MultiString'; value = $Override.entries -join "`n" } } else { $null }
    Write-RegistryValue $key $Override.layer $stored
}

function Invoke-WriteStep([string] $What, [scriptblock] $Step) {
    try { & $Step }
    catch { throw (New-Failure 'write-failed' "Cannot write ${What}: $(Get-SafeCause $_)") }
}

function Write-Store([string] $Name, $Certificates) {
    foreach ($certificate in $Certificates) {
        Invoke-WriteStep "the certificate $($certificate.thumbprint)" { Write-Certificate $Name $certificate }
    }
    if ($Certificates.Count -gt 0) { Assert-Certificate $Name $Certificates }
}

Invoke-Operation $args[0] {
    param($Request)
    Assert-HostIdentity $Request.expect
    Protect-OwnFolder
    Invoke-Exclusively {
        Invoke-WriteStep 'the ledger' { Write-FileContent $LedgerFile $Request.ledgerBefore }
        foreach ($variable in $Request.variables) {
            Invoke-WriteStep "the variable $($variable.name)" { Write-Variable $variable }
        }
        foreach ($override in $Request.overrides) {
            Invoke-WriteStep "$($override.layer) of the service $($override.service)" { Write-Override $override }
        }
        Write-Store 'CA' $Request.intermediates
        Write-Store 'Root' $Request.certificates
        foreach ($setting in $Request.winhttp) {
            Invoke-WriteStep 'the WinHTTP proxy' { Write-WinHttpProxy $setting }
        }
        Invoke-WriteStep 'the ledger' { Write-FileContent $LedgerFile $Request.ledgerAfter }
    }
    @{}
}

# Puts values on the host between two states of the ledger, so that a write that breaks off can be
# completed or undone.
. "$PSScriptRoot\lib\operation.ps1"
. "$PSScriptRoot\lib\fence.ps1"
. "$PSScriptRoot\lib\files-write.ps1"
. "$PSScriptRoot\lib\registry-write.ps1"
. "$PSScriptRoot\lib\certificates.ps1"

function Write-Variable($Variable) {
    Write-RegistryValue $Hklm.OpenSubKey($EnvironmentKey, $true) $Variable.name $Variable.stored
}

function Write-Override($Override) {
    $key = $Hklm.OpenSubKey((Get-OverrideKey $Override.service $Override.layer), $true)
    # A service that has been uninstalled since shadows nothing.
    if ($null -eq $key) { return }
    # An empty list is deleted, since it can keep a service from starting.
    $stored = if ($Override.entries.Count -gt 0) { @{ kind = 'MultiString'; value = $Override.entries -join "`n" } } else { $null }
    Write-RegistryValue $key $Override.layer $stored
}

function Write-Certificate($Certificate) {
    if (-not $Certificate.present) {
        # From where Add puts it. X509Store.Remove would also reach into Group Policy's stores.
        $Hklm.DeleteSubKeyTree("SOFTWARE\Microsoft\SystemCertificates\Root\Certificates\$($Certificate.thumbprint)", $false)
        return
    }
    $store = Open-RootStore ReadWrite
    try { $store.Add([Security.Cryptography.X509Certificates.X509Certificate2]::new([Convert]::FromBase64String($Certificate.der))) }
    finally { $store.Close() }
}

function Assert-Certificate($Certificates) {
    $trusted = @(Get-RootThumbprint)
    foreach ($certificate in $Certificates) {
        $isTrusted = $trusted -contains $certificate.thumbprint
        if ($certificate.present -and -not $isTrusted) {
            throw (New-Failure 'write-failed' "Certificate $($certificate.thumbprint) is not in LocalMachine\Root after its import")
        }
        if ($isTrusted -and -not $certificate.present) {
            throw (New-Failure 'certificate-not-removed' "Certificate $($certificate.thumbprint) is still in LocalMachine\Root after its removal")
        }
    }
}

function Invoke-WriteStep([string] $What, [scriptblock] $Step) {
    try { & $Step }
    catch { throw (New-Failure 'write-failed' "Cannot write ${What}: $(Get-SafeCause $_)") }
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
        foreach ($certificate in $Request.certificates) {
            Invoke-WriteStep "the certificate $($certificate.thumbprint)" { Write-Certificate $certificate }
        }
        if ($Request.certificates.Count -gt 0) { Assert-Certificate $Request.certificates }
        Invoke-WriteStep 'the ledger' { Write-FileContent $LedgerFile $Request.ledgerAfter }
    }
    @{}
}

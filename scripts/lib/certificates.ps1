# Adds to and removes from the machine's certificate stores. $Name is Root or CA.

function Open-Store([string] $Name, [Security.Cryptography.X509Certificates.OpenFlags] $Access) {
    $store = [Security.Cryptography.X509Certificates.X509Store]::new($Name, [Security.Cryptography.X509Certificates.StoreLocation]::LocalMachine)
    $store.Open($Access)
    , $store
}

function Write-Certificate([string] $Name, $Certificate) {
    if (-not $Certificate.present) {
        # Deletes the key that Add creates. X509Store.Remove would also change Group Policy's
        # stores.
        $Hklm.DeleteSubKeyTree("SOFTWARE\Microsoft\SystemCertificates\$Name\Certificates\$($Certificate.thumbprint)", $false)
        return
    }
    $store = Open-Store $Name ReadWrite
    try { $store.Add([Security.Cryptography.X509Certificates.X509Certificate2]::new([Convert]::FromBase64String($Certificate.der))) }
    finally { $store.Close() }
}

function Assert-Certificate([string] $Name, $Certificates) {
    $store = Open-Store $Name ReadOnly
    try { $stored = @(foreach ($certificate in $store.Certificates) { $certificate.Thumbprint }) }
    finally { $store.Close() }
    foreach ($certificate in $Certificates) {
        $isStored = $stored -contains $certificate.thumbprint
        if ($certificate.present -and -not $isStored) {
            throw (New-Failure 'write-failed' "Certificate $($certificate.thumbprint) is not in LocalMachine\$Name after its import")
        }
        if ($isStored -and -not $certificate.present) {
            throw (New-Failure 'certificate-not-removed' "Certificate $($certificate.thumbprint) is still in LocalMachine\$Name after its removal")
        }
    }
}

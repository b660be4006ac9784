# The machine's trusted roots, by thumbprint.

function Open-RootStore([Security.Cryptography.X509Certificates.OpenFlags] $Access) {
    $store = [Security.Cryptography.X509Certificates.X509Store]::new('Root', [Security.Cryptography.X509Certificates.StoreLocation]::LocalMachine)
    $store.Open($Access)
    , $store
}

function Get-RootThumbprint {
    $store = Open-RootStore ReadOnly
    try { foreach ($certificate in $store.Certificates) { $certificate.Thumbprint } }
    finally { $store.Close() }
}

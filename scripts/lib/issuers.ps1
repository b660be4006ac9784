# Finds certificates' issuers in the machine's stores, so that a reply need not carry whole stores.
# $Issuers has the `names` to look for, and the `roots` and `intermediates` found, in base64.
. "$PSScriptRoot\certificates.ps1"

# Notes that this certificate's issuer is wanted. Returns the certificate in base64.
function Add-Subject($Issuers, $Certificate) {
    $Issuers.names[$Certificate.Issuer] = $true
    [Convert]::ToBase64String($Certificate.RawData)
}

function Add-StoredIssuer($Issuers) {
    $stored = @{ roots = @(Read-MachineStore 'Root'); intermediates = @(Read-MachineStore 'CA') }
    $taken = @{}
    do {
        $wanted = $Issuers.names.Count
        foreach ($kind in 'roots', 'intermediates') {
            foreach ($certificate in $stored[$kind]) {
                $key = "$kind $($certificate.Thumbprint)"
                if ($taken[$key] -or -not $Issuers.names[$certificate.Subject]) { continue }
                $taken[$key] = $true
                $Issuers[$kind] += Add-Subject $Issuers $certificate
            }
        }
    } while ($Issuers.names.Count -gt $wanted)
}

function Read-MachineStore([string] $Name) {
    $store = Open-Store $Name ReadOnly
    try { $store.Certificates } finally { $store.Close() }
}

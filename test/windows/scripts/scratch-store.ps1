# Adds a certificate to a scratch store, which nothing trusts, removes it, and removes the store.
. "$PSScriptRoot\..\..\..\scripts\lib\operation.ps1"
. "$PSScriptRoot\..\..\..\scripts\lib\registry.ps1"
. "$PSScriptRoot\..\..\..\scripts\lib\certificates.ps1"
. "$PSScriptRoot\scratch-name.ps1"

Invoke-Operation $args[0] {
    param($Request)
    $name = Get-ScratchName $Request
    $certificate = $Request['certificate']
    try {
        $hasKey = foreach ($present in $true, $false) {
            $certificate['present'] = $present
            Write-Certificate $name $certificate
            Assert-Certificate $name @($certificate)
            $null -ne $Hklm.OpenSubKey("SOFTWARE\Microsoft\SystemCertificates\$name\Certificates\$($certificate['thumbprint'])")
        }
        @{ hasKey = @($hasKey) }
    }
    finally { foreach ($parent in $Request['storeKeys']) { $Hklm.DeleteSubKeyTree("$parent\$name", $false) } }
}

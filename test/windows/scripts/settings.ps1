# Reads through Windows' own interfaces what wproxy reads from the registry. Writes nothing.
. "$PSScriptRoot\..\..\..\scripts\lib\operation.ps1"
. "$PSScriptRoot\..\..\..\scripts\lib\certificates.ps1"
. "$PSScriptRoot\..\..\..\scripts\lib\shutdown-policy.ps1"

$WinHttp = Import-NativeFunction (, @('winhttp.dll', 'WinHttpGetDefaultProxyConfiguration', [int], @([long[]])))

function Get-StoredThumbprint([string] $Name) {
    $store = Open-Store $Name ReadOnly
    try { foreach ($certificate in $store.Certificates) { $certificate.Thumbprint } }
    finally { $store.Close() }
}

function Read-WinHttpProxy {
    # Where WinHTTP has no proxy, Wine answers with this variable of the process.
    $env:http_proxy = $null
    $found = [long[]] @(0, 0, 0)
    if ($WinHttp::WinHttpGetDefaultProxyConfiguration($found) -eq 0) { throw [IO.IOException]::new('Windows did not give its WinHTTP proxy') }
    @{
        proxy  = [string] [Runtime.InteropServices.Marshal]::PtrToStringUni([IntPtr] $found[1])
        bypass = [string] [Runtime.InteropServices.Marshal]::PtrToStringUni([IntPtr] $found[2])
    }
}

Invoke-Operation $args[0] {
    @{
        roots         = @(Get-StoredThumbprint 'Root')
        intermediates = @(Get-StoredThumbprint 'CA')
        winhttp       = Read-WinHttpProxy
        login         = "$([Security.Principal.WindowsIdentity]::GetCurrent().get_User())"
        security      = @(Read-Security $SystemRoot)
    }
}

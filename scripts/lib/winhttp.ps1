# Sets the machine's WinHTTP proxy through the API, since its registry value is not documented.
. "$PSScriptRoot\native.ps1"

# $Setting is { proxy, bypass }; an empty proxy means direct. The strings are freed when this process ends.
function Write-WinHttpProxy($Setting) {
    $winHttp = Import-NativeFunction @(
        @('winhttp.dll', 'WinHttpSetDefaultProxyConfiguration', [int], @([long[]])),
        @('winhttp.dll', 'WinHttpGetDefaultProxyConfiguration', [int], @([long[]]))
    )
    $marshal = [Runtime.InteropServices.Marshal]
    $noProxy = 1
    $namedProxy = 3

    # On x64, WINHTTP_PROXY_INFO is three 8-byte fields: the access type, the proxy and the bypass list.
    $wanted = [long[]] @($noProxy, 0, 0)
    if ($Setting.proxy) {
        $wanted[0] = $namedProxy
        $wanted[1] = [long] $marshal::StringToHGlobalUni($Setting.proxy)
        if ($Setting.bypass) { $wanted[2] = [long] $marshal::StringToHGlobalUni($Setting.bypass) }
    }
    if ($winHttp::WinHttpSetDefaultProxyConfiguration($wanted) -eq 0) { throw [IO.IOException]::new('Windows refused it') }
    if (-not $Setting.proxy) { return }

    # Windows drops a proxy or a list that it cannot parse, and still reports success.
    $found = [long[]] @(0, 0, 0)
    $null = $winHttp::WinHttpGetDefaultProxyConfiguration($found)
    $proxy = [string] $marshal::PtrToStringUni([IntPtr] $found[1])
    $bypass = [string] $marshal::PtrToStringUni([IntPtr] $found[2])
    if ($proxy -ne $Setting.proxy -or $bypass -ne $Setting.bypass) { throw [IO.IOException]::new('Windows does not hold what was written') }
}

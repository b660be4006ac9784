# Everything that wproxy needs to know about a host, in one process. Writes nothing.
# This runs on every host at every check, so it loads no module and leaves judging to the caller.
# It writes $table['key'] because PowerShell compiles code for each new $table.key that it meets.
. "$PSScriptRoot\identity.ps1"
. "$PSScriptRoot\services.ps1"
. "$PSScriptRoot\files.ps1"
. "$PSScriptRoot\shutdown-policy.ps1"

# Reads the names of the registry keys. An X509Store would parse every certificate.
function Get-Thumbprint($Stores) {
    foreach ($store in $Stores) {
        $key = $Hklm.OpenSubKey("SOFTWARE\$store\Certificates")
        if ($null -ne $key) { $key.GetSubKeyNames() -join ' ' }
    }
}

function Get-HostFacts($Request) {
    $facts = Get-HostIdentity
    $facts['powerShellVersion'] = "$($PSVersionTable['PSVersion'])"
    $facts['variables'] = @(Read-RegistryValues $Hklm.OpenSubKey($EnvironmentKey))
    $facts['services'] = @(Get-ServiceFacts $Request)
    $facts['rootCertificates'] = @(Get-Thumbprint 'Microsoft\SystemCertificates\Root', 'Microsoft\SystemCertificates\AuthRoot',
        'Microsoft\EnterpriseCertificates\Root', 'Policies\Microsoft\SystemCertificates\Root') -join ' '
    $facts['intermediateCertificates'] = @(Get-Thumbprint 'Microsoft\SystemCertificates\CA',
        'Microsoft\EnterpriseCertificates\CA', 'Policies\Microsoft\SystemCertificates\CA') -join ' '
    $connections = $Hklm.OpenSubKey('SOFTWARE\Microsoft\Windows\CurrentVersion\Internet Settings\Connections')
    $facts['winhttp'] = if ($null -ne $connections) { $connections.GetValue('WinHttpSettings') -join ' ' } else { '' }
    $facts['ledger'] = Read-FileContent $LedgerFile
    $facts['shutdownPolicy'] = if ($Request['shutdownPolicy']) { Read-ShutdownPolicy $Request['shutdownPolicy'] } else { $null }
    $facts
}

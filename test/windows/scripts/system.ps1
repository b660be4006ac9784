# Says what this node is, and sends the request back. Writes nothing.
. "$PSScriptRoot\..\..\..\scripts\lib\operation.ps1"
. "$PSScriptRoot\..\..\..\scripts\lib\registry.ps1"

function Get-SshdVersion {
    $service = $Hklm.OpenSubKey('SYSTEM\CurrentControlSet\Services\sshd')
    if ($null -eq $service) { return $null }
    $path = "$($service.GetValue('ImagePath'))" -replace '"'
    if ([IO.File]::Exists($path)) { [Diagnostics.FileVersionInfo]::GetVersionInfo($path).FileVersion }
}

Invoke-Operation $args[0] {
    param($Request)
    $version = $Hklm.OpenSubKey('SOFTWARE\Microsoft\Windows NT\CurrentVersion')
    $openSsh = $Hklm.OpenSubKey('SOFTWARE\OpenSSH')
    @{
        isWine     = $null -ne $Hklm.OpenSubKey('SOFTWARE\Wine')
        windows    = "$($version.GetValue('ProductName')), build $($version.GetValue('CurrentBuild'))"
        powerShell = "$($PSVersionTable['PSVersion'])"
        sshd       = Get-SshdVersion
        shell      = if ($null -ne $openSsh) { $openSsh.GetValue('DefaultShell') } else { $null }
        systemRoot = $env:SystemRoot
        echo       = $Request['echo']
    }
}

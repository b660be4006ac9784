# The cheapest question, asked again and again while a host restarts.
. "$PSScriptRoot\lib\operation.ps1"
. "$PSScriptRoot\lib\identity.ps1"

Invoke-Operation $args[0] { Get-HostIdentity }

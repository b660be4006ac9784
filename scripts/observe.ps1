# Reports what a host holds. Writes nothing.
. "$PSScriptRoot\lib\operation.ps1"
. "$PSScriptRoot\lib\host-facts.ps1"

Invoke-Operation $args[0] {
    param($Request)
    Get-HostFacts $Request
}

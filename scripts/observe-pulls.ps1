# As observe.ps1, and then tries some images with containerd's own client. Only a turn sends this.
. "$PSScriptRoot\lib\operation.ps1"
. "$PSScriptRoot\lib\host-facts.ps1"
. "$PSScriptRoot\lib\pulls.ps1"

Invoke-Operation $args[0] {
    param($Request)
    $facts = Get-HostFacts $Request
    $facts['pulls'] = @(Test-Pull $Request['pull'] $facts['services'])
    $facts
}

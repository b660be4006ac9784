# The scripts delete whole trees under this name. An empty one would mean all of C:\Windows.
function Get-ScratchName($Request) {
    $name = [string] $Request['scratch']
    if ($name -cnotmatch '\Awproxy-check-[0-9a-f]{8}\z') { throw [IO.IOException]::new('The scratch name did not arrive intact') }
    $name
}

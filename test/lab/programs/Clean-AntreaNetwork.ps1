# Stands in for Antrea's script: takes the same parameters, and logs those it was given.
param(
    [Parameter(Mandatory = $false)] [string] $OVSInstallDir = 'C:\openvswitch',
    [Parameter(Mandatory = $false)] [bool] $RenewIPConfig = $false,
    [Parameter(Mandatory = $false)] [bool] $RemoveOVS = $false,
    [Parameter(Mandatory = $false)] [ValidateSet('service', 'container')] [string] $OVSRunMode = 'service'
)

$given = @($PSBoundParameters.GetEnumerator() | ForEach-Object { "-$($_.Key) $($_.Value)" })
$now = [DateTimeOffset]::UtcNow.ToUnixTimeMilliseconds()
[IO.File]::AppendAllText('C:\lab\events.log', "$now`tantrea-cleanup`t$($given -join ' ')`n")

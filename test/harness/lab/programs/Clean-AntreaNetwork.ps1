# Stands in for Antrea's script: takes the same parameters, logs those it was given, and deletes
# the database of an OVS that runs in a container.
param(
    [Parameter(Mandatory = $false)] [string] $OVSInstallDir = 'C:\openvswitch',
    [Parameter(Mandatory = $false)] [bool] $RenewIPConfig = $false,
    [Parameter(Mandatory = $false)] [bool] $RemoveOVS = $false,
    [Parameter(Mandatory = $false)] [ValidateSet('service', 'container')] [string] $OVSRunMode = 'service'
)

$given = @($PSBoundParameters.GetEnumerator() | ForEach-Object { "-$($_.Key) $($_.Value)" })
$now = [DateTimeOffset]::UtcNow.ToUnixTimeMilliseconds()
[IO.File]::AppendAllText('C:\lab\events.log', "$now`tantrea-cleanup`t$($given -join ' ')`n")

$database = "$OVSInstallDir\etc\openvswitch\conf.db"
if ($OVSRunMode -eq 'container' -and [IO.File]::Exists($database)) {
    Remove-Item $database -Force -ErrorAction Stop
}

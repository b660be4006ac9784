# Searches what PowerShell has logged lately for some texts. Only counts and ids leave the node.
. "$PSScriptRoot\..\..\..\scripts\lib\operation.ps1"
. "$PSScriptRoot\..\..\..\scripts\lib\registry.ps1"

Invoke-Operation $args[0] {
    param($Request)
    Add-Type -AssemblyName System.Core
    $policy = $Hklm.OpenSubKey('SOFTWARE\Policies\Microsoft\Windows\PowerShell\ModuleLogging')
    $found = @{ logsModules = $null -ne $policy -and $policy.GetValue('EnableModuleLogging') -eq 1; events = 0; leaks = @() }
    $lately = "*[System[TimeCreated[timediff(@SystemTime) <= $($Request['withinMs'])]]]"
    # Collected first, because with module logging on, the search itself may add events.
    $records = foreach ($log in 'Microsoft-Windows-PowerShell/Operational', 'Windows PowerShell') {
        $query = [Diagnostics.Eventing.Reader.EventLogQuery]::new($log, [Diagnostics.Eventing.Reader.PathType]::LogName, $lately)
        $reader = [Diagnostics.Eventing.Reader.EventLogReader]::new($query)
        for ($record = $reader.ReadEvent(); $null -ne $record; $record = $reader.ReadEvent()) {
            @{ id = $record.Id; xml = $record.ToXml() }
        }
    }
    foreach ($record in $records) {
        $found['events']++
        foreach ($text in $Request['texts']) {
            if (([string] $record['xml']).Contains([string] $text)) { $found['leaks'] += $record['id'] }
        }
    }
    $found
}

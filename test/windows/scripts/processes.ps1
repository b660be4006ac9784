# Lists the processes, and tries the rights that a restart takes in this process alone.
. "$PSScriptRoot\..\..\..\scripts\lib\operation.ps1"
. "$PSScriptRoot\..\..\..\scripts\lib\process-list.ps1"

$Rights = Import-NativeFunction (, @('ntdll.dll', 'RtlAdjustPrivilege', [int], @([int], [int], [int], [byte[]])))

function Test-Privilege([int] $Number) {
    $Rights::RtlAdjustPrivilege($Number, 1, 0, [byte[]]::new(1)) -eq 0
}

Invoke-Operation $args[0] {
    $processes = @(Get-ProcessList)
    @{
        processes      = @(foreach ($process in $processes) { @{ name = $process['name']; id = $process['id']; parent = $process['parent'] } })
        managerSession = [Diagnostics.Process]::GetProcessById([int] (Find-ServiceManager $processes)['id']).SessionId
        privileges     = @{ SeShutdownPrivilege = Test-Privilege 19; SeRemoteShutdownPrivilege = Test-Privilege 24 }
    }
}

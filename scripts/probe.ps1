# Sends prepared HTTP requests to a proxy, as this host's services would, and reports each status.
# Plain sockets, because .NET's HTTP clients bring proxy settings and bypass rules of their own.
. "$PSScriptRoot\lib\operation.ps1"

function Invoke-Attempt($Attempt, [int] $TimeoutMs) {
    $result = @{ stage = 'connect'; status = $null; problem = $null }
    $deadline = @{ timer = [Diagnostics.Stopwatch]::StartNew(); ms = $TimeoutMs }
    $client = $null
    try {
        $client = Connect-Proxy $Attempt $deadline
        $stream = $client.GetStream()
        if ($Attempt.tls) { $stream = Start-Tls $stream $Attempt.host $deadline }
        $result.stage = 'proxy'
        $status = Send-Request $stream $Attempt.request $deadline
        if ($Attempt.tunnel -and $status -lt 300) {
            $result.stage = 'origin'
            $status = Send-Request (Start-Tls $stream $Attempt.tunnel.host $deadline) $Attempt.tunnel.request $deadline
        }
        $result.status = $status
    }
    catch {
        $isLate = $deadline.timer.ElapsedMilliseconds -ge $TimeoutMs - 100
        $result.problem = if ($isLate) { 'no answer in time' } else { Get-SafeCause $_ }
    }
    finally { if ($client) { $client.Close() } }
    $result
}

function Get-TimeLeft($Deadline) {
    $left = $Deadline.ms - $Deadline.timer.ElapsedMilliseconds
    if ($left -le 0) { throw [TimeoutException]::new() }
    [int] $left
}

function Wait-Task($Task, [int] $Ms) {
    if (-not $Task.Wait($Ms)) { throw [TimeoutException]::new('no answer in time') }
}

# Each address gets its share of the time, as in Go, so that a dead one does not hide the next.
function Connect-Proxy($Attempt, $Deadline) {
    $lookup = [Net.Dns]::GetHostAddressesAsync($Attempt.host)
    Wait-Task $lookup (Get-TimeLeft $Deadline)
    $untried = $lookup.Result.Length
    foreach ($address in $lookup.Result) {
        $client = [Net.Sockets.TcpClient]::new($address.AddressFamily)
        try {
            Wait-Task $client.ConnectAsync($address, [int] $Attempt.port) ((Get-TimeLeft $Deadline) / $untried)
            return $client
        }
        catch {
            $client.Close()
            if (--$untried -eq 0) { throw }
        }
    }
}

# Any certificate will do: the CA that signed it may be the very one that is about to be installed.
function Start-Tls($Stream, [string] $Name, $Deadline) {
    $Stream.ReadTimeout = Get-TimeLeft $Deadline
    $tls = [Net.Security.SslStream]::new($Stream, $false, [Net.Security.RemoteCertificateValidationCallback] { $true })
    $tls.AuthenticateAsClient($Name, $null, [Security.Authentication.SslProtocols]::Tls12, $false)
    $tls
}

# Reads the head byte by byte, since whatever follows it belongs to the tunnel.
function Send-Request($Stream, [string] $Text, $Deadline) {
    $bytes = [Text.Encoding]::ASCII.GetBytes($Text)
    $Stream.Write($bytes, 0, $bytes.Length)
    $head = ''
    while ($head -notmatch '\n\r?\n' -and $head.Length -lt 8KB) {
        $Stream.ReadTimeout = Get-TimeLeft $Deadline
        $byte = $Stream.ReadByte()
        if ($byte -lt 0) { break }
        $head += [char] $byte
        if ($head.Length -eq 5 -and $head -cne 'HTTP/') { break }
    }
    if ($head.Length -eq 0) { throw [IO.IOException]::new('the connection was closed without an answer') }
    if ($head -cnotmatch '^HTTP/\S+ (\d{3})') { throw [IO.IOException]::new('the answer is not HTTP') }
    [int] $Matches[1]
}

Invoke-Operation $args[0] {
    param($Request)
    @{ results = @(foreach ($attempt in $Request.attempts) { Invoke-Attempt $attempt $Request.timeoutMs }) }
}

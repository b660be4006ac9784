# Sends prepared HTTP requests, as this host's services would, and reports each answer with the
# certificates that it met. Plain sockets, because .NET's HTTP clients bring proxy settings and
# bypass rules of their own.
. "$PSScriptRoot\lib\operation.ps1"
. "$PSScriptRoot\lib\issuers.ps1"

function Invoke-Attempt($Attempt, [int] $TimeoutMs, $Issuers) {
    $result = @{ stage = 'connect'; status = $null; head = ''; problem = $null; chains = @() }
    $deadline = @{ timer = [Diagnostics.Stopwatch]::StartNew(); ms = $TimeoutMs }
    $client = $null
    try {
        $client = Connect-Server $Attempt $deadline
        $stream = $client.GetStream()
        if ($Attempt.tls) { $stream = Start-Tls $stream $Attempt.host $deadline $result $Issuers }
        $result.stage = 'proxy'
        $answer = Send-Request $stream $Attempt.request $deadline
        if ($Attempt.tunnel -and $answer.status -eq 200) {
            $result.stage = 'origin'
            $stream = Start-Tls $stream $Attempt.tunnel.host $deadline $result $Issuers
            $answer = Send-Request $stream $Attempt.tunnel.request $deadline
        }
        $result.status = $answer.status
        $result.head = $answer.head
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
function Connect-Server($Attempt, $Deadline) {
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

# Records the certificates and accepts them: wproxy judges them by the roots that the host will hold.
function Start-Tls($Stream, [string] $Name, $Deadline, $Result, $Issuers) {
    $record = [Net.Security.RemoteCertificateValidationCallback] {
        param($Source, $Leaf, $Chain)
        $sent = @($Leaf) + @($Chain.ChainPolicy.ExtraStore)
        $Result.chains += , @(foreach ($certificate in $sent) { Add-Subject $Issuers $certificate })
        foreach ($element in $Chain.ChainElements) { $Issuers.intermediates += Add-Subject $Issuers $element.Certificate }
        $true
    }
    $Stream.ReadTimeout = Get-TimeLeft $Deadline
    $tls = [Net.Security.SslStream]::new($Stream, $false, $record)
    $tls.AuthenticateAsClient($Name, $null, [Security.Authentication.SslProtocols]::Tls12, $false)
    # Windows may have spent 15 s asking Windows Update for an unknown root. That is not the server's fault.
    $Deadline.timer = [Diagnostics.Stopwatch]::StartNew()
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
    @{ status = [int] $Matches[1]; head = $head }
}

Invoke-Operation $args[0] {
    param($Request)
    $issuers = @{ names = @{}; roots = @(); intermediates = @() }
    foreach ($der in $Request.certificates) {
        $null = Add-Subject $issuers ([Security.Cryptography.X509Certificates.X509Certificate2]::new([Convert]::FromBase64String($der)))
    }
    $results = @(foreach ($attempt in $Request.attempts) { Invoke-Attempt $attempt $Request.timeoutMs $issuers })
    # Read the stores last, because Windows adds a public root when a handshake first needs it.
    if ($issuers.names.Count -gt 0) { Add-StoredIssuer $issuers }
    @{ results = $results; roots = $issuers.roots; intermediates = $issuers.intermediates; now = [DateTime]::UtcNow.ToString('o') }
}

# Sends prepared HTTP requests, as this host's services would, and reports each answer with the
# certificates that it met. Plain sockets, because .NET's HTTP clients bring proxy settings and
# bypass rules of their own.
. "$PSScriptRoot\lib\operation.ps1"
. "$PSScriptRoot\lib\issuers.ps1"

$ThisScript = "$($MyInvocation.MyCommand.ScriptBlock)"

# Windows has TLS 1.3 since Server 2022. The number is Tls12 and Tls13, which older .NET cannot name.
$HasTls13 = [Environment]::OSVersion.Version.Build -ge 20348
$Protocols = [Security.Authentication.SslProtocols] $(if ($HasTls13) { 15360 } else { 3072 })

# Runs this script again for each job, on a thread of this process, so that waits do not add up.
function Invoke-SideBySide($Jobs, [int] $AtOnce) {
    # Each name lookup blocks a pooled thread, and .NET adds only about two of those a second.
    $null = [Threading.ThreadPool]::SetMinThreads(2 * $AtOnce, 2 * $AtOnce)
    $pool = [RunspaceFactory]::CreateRunspacePool([InitialSessionState]::CreateDefault2())
    $null = $pool.SetMaxRunspaces($AtOnce)
    $pool.Open()
    $started = @(foreach ($job in $Jobs) {
            $shell = [PowerShell]::Create().AddScript($ThisScript).AddArgument($job)
            $shell.RunspacePool = $pool
            @{ shell = $shell; call = $shell.BeginInvoke() }
        })
    foreach ($each in $started) { $null = $each.shell.EndInvoke($each.call) }
    $pool.Close()
}

function Invoke-Job($Job) {
    $Job.result = Invoke-Attempt $Job -1
    if ($Job.handshakeFailed -and -not $HasTls13) {
        $Job.result.needsTls13 = (Invoke-Attempt $Job $Job.result.chains.Length).needsTls13
    }
}

# In place of the handshake with the index $AskAt, it asks whether the server refuses TLS 1.2.
function Invoke-Attempt($Job, [int] $AskAt) {
    $attempt = $Job.attempt
    $result = @{ stage = 'connect'; status = $null; head = ''; problem = $null; chains = @(); needsTls13 = $false }
    $deadline = @{ timer = [Diagnostics.Stopwatch]::StartNew(); ms = $Job.timeoutMs }
    $client = $null
    try {
        $client = Connect-Server $attempt $deadline
        $stream = $client.GetStream()
        if ($attempt.tls) { $stream = Start-Tls $stream $attempt.host $deadline $result $Job $AskAt }
        if ($attempt.certificate -and $attempt.certificate -cne $result.chains[0][0]) {
            throw [IO.IOException]::new('it showed another certificate than a moment ago')
        }
        $result.stage = 'proxy'
        $answer = Send-Request $stream $attempt.request $deadline
        if ($attempt.tunnel -and $answer.status -eq 200) {
            $result.stage = 'origin'
            $stream = Start-Tls $stream $attempt.tunnel.host $deadline $result $Job $AskAt
            $answer = Send-Request $stream $attempt.tunnel.request $deadline
        }
        $result.status = $answer.status
        $result.head = $answer.head
    }
    catch {
        $isLate = $deadline.timer.ElapsedMilliseconds -ge $deadline.ms - 100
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
function Start-Tls($Stream, [string] $Name, $Deadline, $Result, $Job, [int] $AskAt) {
    $Stream.ReadTimeout = Get-TimeLeft $Deadline
    if ($Result.chains.Length -eq $AskAt) {
        $Result.needsTls13 = Test-VersionRefused $Stream $Name
        throw [IO.IOException]::new('no handshake was tried')
    }
    $record = [Net.Security.RemoteCertificateValidationCallback] {
        param($Source, $Leaf, $Chain)
        $sent = @($Leaf) + @($Chain.ChainPolicy.ExtraStore)
        $Result.chains += , @(foreach ($certificate in $sent) { Add-Subject $Job.issuers $certificate })
        foreach ($element in $Chain.ChainElements) { $Job.issuers.intermediates += Add-Subject $Job.issuers $element.Certificate }
        $true
    }
    $tls = [Net.Security.SslStream]::new($Stream, $false, $record)
    try { $tls.AuthenticateAsClient($Name, $null, $Protocols, $false) }
    catch [Security.Authentication.AuthenticationException] {
        $Job.handshakeFailed = $true
        throw
    }
    # Windows may have spent 15 s asking Windows Update for an unknown root. That is not the server's fault.
    $Deadline.timer = [Diagnostics.Stopwatch]::StartNew()
    $tls
}

# Windows does not pass on which alert ended a handshake, so this sends its greeting and reads the alert.
function Test-VersionRefused($Stream, [string] $Name) {
    $greeting = [IO.MemoryStream]::new()
    # Always fails, since nothing answers in memory.
    try { [Net.Security.SslStream]::new($greeting, $true).AuthenticateAsClient($Name, $null, $Protocols, $false) } catch { }
    $greeting.WriteTo($Stream)
    $answer = foreach ($index in 0..6) { $Stream.ReadByte() }
    # An alert record, and protocol_version.
    $answer[0] -eq 21 -and $answer[6] -eq 70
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

if ($args[0] -is [hashtable]) { return Invoke-Job $args[0] }

Invoke-Operation $args[0] {
    param($Request)
    $jobs = @(foreach ($attempt in $Request.attempts) {
            @{ attempt = $attempt; timeoutMs = $Request.timeoutMs; issuers = @{ names = @{}; intermediates = @() } }
        })
    if ($jobs.Length -gt 1) { Invoke-SideBySide $jobs $Request.atOnce }
    else { foreach ($job in $jobs) { Invoke-Job $job } }

    $issuers = @{ names = @{}; roots = @(); intermediates = @() }
    foreach ($der in $Request.certificates) {
        $null = Add-Subject $issuers ([Security.Cryptography.X509Certificates.X509Certificate2]::new([Convert]::FromBase64String($der)))
    }
    foreach ($job in $jobs) {
        foreach ($name in $job.issuers.names.Keys) { $issuers.names[$name] = $true }
        $issuers.intermediates += @(foreach ($der in $job.issuers.intermediates) { if ($issuers.intermediates -cnotcontains $der) { $der } })
    }
    # Read the stores last, because Windows adds a public root when a handshake first needs it.
    if ($issuers.names.Count -gt 0) { Add-StoredIssuer $issuers }
    $results = @(foreach ($job in $jobs) { $job.result })
    @{ results = $results; roots = $issuers.roots; intermediates = $issuers.intermediates; now = [DateTime]::UtcNow.ToString('o') }
}

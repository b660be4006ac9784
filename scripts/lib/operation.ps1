# What every operation shares: a request in, and exactly one framed reply out.
. "$PSScriptRoot\json.ps1"

$ErrorActionPreference = 'Stop'
$ProgressPreference = 'SilentlyContinue'

function Invoke-Operation([string] $EncodedRequest, [scriptblock] $Operation) {
    try {
        Assert-Administrator
        $request = Read-Json ([Text.Encoding]::UTF8.GetString([Convert]::FromBase64String($EncodedRequest)))
        $reply = @{ result = & $Operation $request }
    }
    catch { $reply = @{ error = Get-FailureReport $_ } }
    $frame = [Convert]::ToBase64String([Text.Encoding]::UTF8.GetBytes((Format-Json $reply)))
    # Bypasses PowerShell's formatter, which wraps lines and feeds transcripts.
    [Console]::Out.WriteLine("<wproxy>$frame</wproxy>")
}

function Assert-Administrator {
    $login = [Security.Principal.WindowsIdentity]::GetCurrent()
    if (-not [Security.Principal.WindowsPrincipal]::new($login).IsInRole([Security.Principal.WindowsBuiltInRole]::Administrator)) {
        throw (New-Failure 'not-administrator' "$($login.Name) has no administrator rights in this session")
    }
}

# An expected failure. Its message must not contain a variable's value, which may be secret.
function New-Failure([string] $Code, [string] $Message) {
    $failure = [InvalidOperationException]::new($Message)
    $failure.Data['wproxy'] = $Code
    $failure
}

function Get-FailureReport($Record) {
    $cause = $Record.Exception.GetBaseException()
    if ($cause.Data.Contains('wproxy')) { return @{ code = $cause.Data['wproxy']; message = $cause.Message } }
    @{ code = 'script-failed'; message = "$(Get-SafeCause $Record) (at: $($Record.InvocationInfo.Line.Trim()))" }
}

# Keeps only Windows' messages. PowerShell's own may quote a value, such as a password.
function Get-SafeCause($Record) {
    $cause = $Record.Exception.GetBaseException()
    $isFromSystem = $cause -is [IO.IOException] -or $cause -is [UnauthorizedAccessException] -or
        $cause -is [Security.SecurityException] -or $cause -is [ComponentModel.Win32Exception] -or
        $cause -is [Security.Cryptography.CryptographicException] -or
        $cause -is [Security.Authentication.AuthenticationException] -or $cause.Data.Contains('wproxy')
    if ($isFromSystem) { $cause.Message } else { "$($cause.GetType().Name), $($Record.FullyQualifiedErrorId)" }
}

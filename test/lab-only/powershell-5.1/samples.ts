/** Planted scripts, which show that the check can fail and that it does not fail everything. */

/** With the reason. Most are fine on PowerShell 7; the rest are what the check cannot vouch for. */
export const REFUSED: Record<string, string> = {
  'if ($a) {': 'error MissingEndCurlyBrace',
  '$a ? 1 : 2': 'syntax QuestionMark',
  '$a ?? 1': 'syntax QuestionQuestion',
  '"$($a ?? 1)"': 'syntax QuestionQuestion',
  '$a ??= 1': 'syntax QuestionQuestionEquals',
  '${a}?.Length': 'syntax QuestionDot',
  '& $a && & $b': 'syntax AndAnd',
  '& $a || & $b': 'syntax OrOr',
  '& $a &': 'syntax background',
  '$a\n| & $b': 'syntax leading-pipe',
  '"`e[0m"': 'syntax escape',
  '"`u{41}"': 'syntax escape',
  '1u': 'syntax number',
  'function f { clean {} }': 'syntax Clean',
  '$a.Read[int]()': 'syntax generic-call',
  $IsWindows: 'variable $IsWindows',

  'Get-Uptime': 'command Get-Uptime',
  'ConvertFrom-Json -AsHashtable': 'command ConvertFrom-Json -AsHashtable',
  'Join-Path a b c': 'command Join-Path _ _ _',
  'Add-Type -CompilerOptions x': 'command Add-Type -CompilerOptions _',
  "Add-Type 'class A { int B => 1; }'": 'command Add-Type _',
  "Add-Type -Name A -MemberDefinition 'string B = nameof(B);'":
    'command Add-Type -Name _ -MemberDefinition _',
  'Add-Type -TypeDefinition $a': 'command Add-Type -TypeDefinition _',
  'Add-Type -AssemblyName System.Text.Json': 'assembly System.Text.Json',

  '[Text.Json.JsonDocument] $a': 'type Text.Json.JsonDocument',
  '[Collections.Generic.List[Half]] $a': 'type Collections.Generic.List[Half]',
  'try {} catch [Diagnostics.UnreachableException] {}': 'type Diagnostics.UnreachableException',
  '[ushort] 1': 'type ushort',
  '[Net.Http.HttpClient]::new()': 'unloaded type Net.Http.HttpClient',
  "$a -as 'Half'": 'type Half',
  "[type] 'DateOnly'": 'type DateOnly',
  "[Type]::GetType('System.Half, System.Runtime')": 'type System.Half',
  'New-Object -TypeName HashCode': 'type HashCode',
  "$a = 'IO.FileStreamOptions'": 'type IO.FileStreamOptions',

  '[Convert]::ToHexString($a)': 'member System.Convert::ToHexString/1',
  '[IO.File]::Move($a, $b, $true)': 'member System.IO.File::Move/3',
  '[Environment]::ProcessId': 'member System.Environment::ProcessId',
  '[IO.IOException]::new($a, $b, $c)': 'member System.IO.IOException::new/3',
  '$a = [IO.Path]; $a::GetRelativePath($b, $c)': 'member System.IO.Path::GetRelativePath/2',
  '$a::Exists($b)': 'member ?::Exists/1',
  '[IO.File]::$a($b)': 'member (computed)',
  "$n = Import-NativeFunction (, @('a.dll', 'F', [int], @([int]))); $n::F(1, 2)":
    'member native::F/2',
  '[StringSplitOptions]::TrimEntries': 'member System.StringSplitOptions::TrimEntries',
  "[StringSplitOptions] 'None, TrimEntries'": 'member System.StringSplitOptions::TrimEntries',
  "[Environment]::GetFolderPath('Nowhere')": 'member System.Environment+SpecialFolder::Nowhere',
  "[Net.WebRequest]::CreateHttp($a).AutomaticDecompression = 'Brotli'":
    'member System.Net.DecompressionMethods::Brotli',
  '[Diagnostics.ProcessStartInfo] @{ StandardInputEncoding = $a }':
    'member System.Diagnostics.ProcessStartInfo.StandardInputEncoding',

  // .NET Framework has an overload with as many parameters, so only an argument gives each away.
  '[Diagnostics.Process]::Start($a).WaitForExit([TimeSpan]::Zero)':
    'member System.Diagnostics.Process.WaitForExit/1',
  '[Net.Sockets.TcpClient]::new().ConnectAsync($a, [Threading.CancellationToken]::None)':
    'member System.Net.Sockets.TcpClient.ConnectAsync/2',

  // .NET Framework has most of these on some other type, so only the receiver gives them away.
  '[Diagnostics.Process]::Start($a).Kill($true)': 'member System.Diagnostics.Process.Kill/1',
  '[IO.File]::Create($a).Write($b)': 'member System.IO.FileStream.Write/1',
  'function f($s) { $s.Write($b) }; f ([IO.File]::Create($a))':
    'member System.IO.FileStream.Write/1',
  'function f { [IO.File]::Create($a) }; (f).Write($b)': 'member System.IO.FileStream.Write/1',
  '$t = @{ s = [IO.File]::Create($a) }; $t.s.Write($b)': 'member System.IO.FileStream.Write/1',
  'filter f { $_.Write($b) }; [IO.File]::Create($a) | f': 'member System.IO.FileStream.Write/1',
  '[Net.Sockets.TcpClient]::new().GetStream().Socket':
    'member System.Net.Sockets.NetworkStream.Socket',
  'foreach ($n in [IO.Directory]::GetFiles($a)) { $n.Contains($a, $b) }':
    'member System.String.Contains/2',
  "$n = 'a'; $n.replacelineendings()": 'member System.String.replacelineendings/0',
  'try {} catch { $_.Exception.Message.Replace($a, $b, $c) }': 'member System.String.Replace/3',

  // A receiver of unknown type needs a cast.
  '$a.Trim()': 'member ?.Trim/0',
  '$a.Contains($b, $c)': 'member ?.Contains/2',
  '$a.ArgumentList': 'member ?.ArgumentList',
  '$a.argumentList': 'member ?.argumentList',
};

export const ACCEPTED = [
  '[IO.File]::Move($a, $b)',
  '[system.io.path]::combine($a, $b, $c, $d, $e)',
  '[Diagnostics.Process]::Start($a).Kill()',
  '[Diagnostics.Process]::Start($a).WaitForExit(1000)',
  '[Threading.Thread]::Sleep([TimeSpan]::Zero)',
  '([string] $a).Trim()',
  '$l = [Collections.Generic.List[version]]::new(); $l[0].Major; $l.Minor',
  '([DateTime]::Now - [DateTime]::UtcNow).TotalHours',
  "[Environment]::GetFolderPath('System')",
  "[Net.WebRequest]::CreateHttp($a).AutomaticDecompression = 'GZip'",
  '[Diagnostics.ProcessStartInfo] @{ FileName = $a }; [ordered] @{ b = 1 }; [hashtable] @{ c = 1 }',
  "$a -as 'Guid'; 'System.dll'; 'Read.Me'",
  'Add-Type -AssemblyName System.Net.Http; [Net.Http.HttpClient]::new().Timeout.Ticks',
];

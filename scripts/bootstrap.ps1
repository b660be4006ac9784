# The only command line that wproxy runs. It stays small because cmd allows 8,191 characters.
# Standard input holds three lines: "<operation> <length> <length>", a script and its data.
# They are read through $input, since the console's own readers can hang on sshd's pipe.
$lines = @($input)
$version = $PSVersionTable.PSVersion
$refusal = if ($ExecutionContext.SessionState.LanguageMode -ne 'FullLanguage') { 'constrained-language' }
elseif ($version.Major * 10 + $version.Minor -lt 51) { 'powershell-too-old' }
elseif ([IntPtr]::Size -ne 8) { 'powershell-32-bit' }
elseif ($lines.Count -lt 3 -or -not $lines[0].EndsWith(" $($lines[1].Length) $($lines[2].Length)")) { 'incomplete' }

if ($refusal) { "<wproxy-refused>$refusal</wproxy-refused>" }
else { & ([ScriptBlock]::Create([Text.Encoding]::UTF8.GetString([Convert]::FromBase64String($lines[1])))) $lines[2] }

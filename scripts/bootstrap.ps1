# The only command line that wproxy runs. It stays small because cmd allows 8,191 characters.
# Standard input holds three lines: "<operation> <length> <length>", a script and its data.
# They are read through $input, since the console's own readers can hang on sshd's pipe.
$lines = @($input)
$refusal = if ($ExecutionContext.SessionState.LanguageMode -ne 'FullLanguage') { 'constrained-language' }
elseif ("$($PSVersionTable['PSVersion'])" -match '^([1-4]\.|5\.0)') { 'powershell-too-old' }
elseif ([IntPtr]::Size -ne 8) { 'powershell-32-bit' }
elseif ($lines[0] -notlike "* $($lines[1].Length) $($lines[2].Length)") { 'incomplete' }

if ($refusal) { "<wproxy-refused>$refusal</wproxy-refused>" }
else { & ([ScriptBlock]::Create([Text.Encoding]::UTF8.GetString([Convert]::FromBase64String($lines[1])))) $lines[2] }

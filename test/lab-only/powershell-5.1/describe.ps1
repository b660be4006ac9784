# Writes api.json for the assemblies in .\api, and a tree beside each script in .\sources.
$ErrorActionPreference = 'Stop'

$libraries = 'System.Collections', 'System.Collections.Immutable', 'System.Linq', 'System.Text.Json',
    'System.Management.Automation', "$PSHOME\Microsoft.CodeAnalysis.dll", "$PSHOME\Microsoft.CodeAnalysis.CSharp.dll"
# 1701: Roslyn was built for an older .NET than PowerShell was.
Add-Type -Path "$PSScriptRoot\ReferenceApi.cs", "$PSScriptRoot\ScriptTree.cs" -ReferencedAssemblies $libraries -CompilerOptions '-nowarn:1701'

[IO.File]::WriteAllText("$PSScriptRoot\api.json", [ReferenceApi]::ToJson("$PSScriptRoot\api"))
foreach ($file in [IO.Directory]::GetFiles("$PSScriptRoot\sources")) {
    [IO.File]::WriteAllText("$file.json", [ScriptTree]::ToJson([IO.File]::ReadAllText($file)))
}

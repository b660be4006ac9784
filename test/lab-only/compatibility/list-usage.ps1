# Lists what a script uses, as "kind detail" lines, by PowerShell's own parser.
using namespace System.Management.Automation.Language

function Get-Usage([string] $Source) {
    $tokens = $errors = $null
    $root = [Parser]::ParseInput($Source, [ref] $tokens, [ref] $errors)
    foreach ($problem in $errors) { "error $($problem.ErrorId)" }
    foreach ($token in $tokens) {
        if ($token.Kind -match '^(Question|AndAnd|OrOr|Clean)') { "syntax $($token.Kind)" }
        if ($token.Kind -match 'Expandable|Generic' -and $token.Text -cmatch '`(e|u\{)') { 'syntax escape' }
        if ($token.Kind -eq 'Number' -and $token.Text -notmatch '^-?(0x[\da-f]+|[\d.]+)(l|kb|mb|gb)?$') { 'syntax number' }
        if ($token.Kind -eq 'Pipe' -and $token.Extent.StartScriptPosition.Line.TrimStart().StartsWith('|')) { 'syntax leading-pipe' }
    }
    $nodes = $root.FindAll({ $true }, $true)
    $own = $nodes.Where{ $_ -is [FunctionDefinitionAst] }.Name
    foreach ($node in $nodes) {
        if ($node -is [PipelineAst] -and $node.Background) { 'syntax background' }
        if ($node -is [VariableExpressionAst] -and $node.VariablePath.UserPath -match '^(Is(Windows|Linux|MacOS|CoreCLR)|PSStyle|PSNative\w+)$') { "variable $node" }
        if ($node -is [TypeExpressionAst] -or $node -is [TypeConstraintAst]) { "type $($node.TypeName.FullName -replace '\[\]$')" }
        if ($node -is [MemberExpressionAst]) { Get-MemberUsage $node }
        if ($node -is [CommandAst] -and $node.GetCommandName() -and $node.GetCommandName() -notin $own) {
            $arguments = $node.CommandElements | Select-Object -Skip 1
            $shape = foreach ($argument in $arguments) { if ($argument -is [CommandParameterAst]) { "-$($argument.ParameterName)" } else { '_' } }
            "command $(@($node.GetCommandName(); $shape) -join ' ')"
        }
    }
}

function Get-MemberUsage($Node) {
    $owner = if ($Node.Static -and $Node.Expression -is [TypeExpressionAst]) { "$($Node.Expression.TypeName)::" }
    if ($Node -is [InvokeMemberExpressionAst]) {
        if ($Node.GenericTypeArguments) { 'syntax generic-call' }
        "member $owner$($Node.Member)/$($Node.Arguments.Count)"
    }
    # By convention, fields of the scripts' own hashtables start in lower case and .NET's do not.
    elseif ("$($Node.Member)" -cmatch '^[A-Z]') { "member $owner$($Node.Member)" }
}

# JSON without ConvertFrom-Json and ConvertTo-Json. Module logging records a cmdlet's arguments,
# passwords included, and on 5.1 those two also reshape arrays and dates.
# Operators stand in for methods, because PowerShell compiles code for each method that it meets.

# For what wproxy itself wrote: it validates nothing, and every number is whole.
function Read-Json($Json) {
    # Strings and brackets are kept as tokens; commas and colons only separate.
    $tokens = $Json -split '("(?>[^"\\]+|\\.)*"|[\[\]{}])|[\s,:]' -ne ''
    $open = @{ items = @() }
    foreach ($token in $tokens) {
        if ($token -match '^"(.*)"$') { $value = [regex]::Unescape($Matches[1]) }
        elseif ($token -eq '[' -or $token -eq '{') {
            $open = @{ items = @(); parent = $open }
            continue
        }
        elseif ($token -eq ']' -or $token -eq '}') {
            $value = $open['items']
            if ($token -eq '}') { $value = Join-Member $value }
            $open = $open['parent']
        }
        elseif ($token -eq 'null') { $value = $null }
        elseif ($token -eq 'true' -or $token -eq 'false') { $value = $token -eq 'true' }
        else { $value = [long] $token }
        $open['items'] += , $value
    }
    $value
}

# $Items holds names and values in turn.
function Join-Member($Items) {
    $members = @{}
    for ($index = 0; $index -lt $Items.Length; $index += 2) { $members[$Items[$index]] = $Items[$index + 1] }
    $members
}

function Format-Json($Value) {
    $json = (, $Value | Format-JsonValue) -replace '\n', '\n'
    while ($json -match '[\x00-\x1f]') {
        $json = $json.Replace($Matches[0], ('\u{0:x4}' -f [int] [char] $Matches[0]))
    }
    $json
}

# A filter, because PowerShell would compile each busy loop again beside the function that holds it.
filter Format-JsonValue {
    if ($_ -is [string]) { '"' + ($_ -replace '[\\"]', '\$&') + '"' }
    elseif ($_ -is [Collections.DictionaryEntry]) {
        # The result of a command without output equals $null, but would vanish in a pipeline.
        $member = if ($null -eq $_.get_Value()) { 'null' } else { , $_.get_Value() | Format-JsonValue }
        """$($_.get_Key())"":$member"
    }
    elseif ($_ -is [hashtable]) { "{$(($_.GetEnumerator() | Format-JsonValue) -join ',')}" }
    elseif ($_ -is [array]) { "[$(($_ | Format-JsonValue) -join ',')]" }
    elseif ($_ -is [bool]) { if ($_) { 'true' } else { 'false' } }
    elseif ($null -eq $_) { 'null' }
    else { "$_" }
}

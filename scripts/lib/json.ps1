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
    $json = (Format-JsonValue $Value) -replace '\n', '\n'
    while ($json -match '[\x00-\x1f]') {
        $json = $json.Replace($Matches[0], ('\u{0:x4}' -f [int] [char] $Matches[0]))
    }
    $json
}

function Format-JsonValue($Value) {
    if ($Value -is [string]) { '"' + ($Value -replace '[\\"]', '\$&') + '"' }
    elseif ($Value -is [hashtable]) {
        $members = foreach ($name in $Value.get_Keys()) { """$name"":$(Format-JsonValue $Value[$name])" }
        "{$($members -join ',')}"
    }
    elseif ($Value -is [array]) {
        $items = foreach ($item in $Value) { Format-JsonValue $item }
        "[$($items -join ',')]"
    }
    elseif ($Value -is [bool]) { if ($Value) { 'true' } else { 'false' } }
    elseif ($null -eq $Value) { 'null' }
    else { "$Value" }
}

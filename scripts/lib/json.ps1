# JSON without ConvertFrom-Json and ConvertTo-Json. Module logging records a cmdlet's arguments,
# passwords included, and on 5.1 those two also reshape arrays and dates.

function Read-Json([byte[]] $Utf8) {
    $null = [Reflection.Assembly]::Load('System.Runtime.Serialization, Version=4.0.0.0, Culture=neutral, PublicKeyToken=b77a5c561934e089')
    $reader = [Runtime.Serialization.Json.JsonReaderWriterFactory]::CreateJsonReader($Utf8, [Xml.XmlDictionaryReaderQuotas]::Max)
    $null = $reader.Read()
    Read-JsonValue $reader
}

# The reader shows each value as an XML element with a "type" attribute.
function Read-JsonValue($Reader) {
    $type = $Reader.GetAttribute('type')
    $members = @{}
    $items = @()
    $text = ''
    while ($Reader.Read() -and $Reader.NodeType -ne 'EndElement') {
        if ($type -eq 'object') {
            $name = $Reader.LocalName
            $members[$name] = Read-JsonValue $Reader
        }
        elseif ($type -eq 'array') { $items += , (Read-JsonValue $Reader) }
        else { $text += $Reader.Value }
    }
    if ($type -eq 'string') { $text }
    elseif ($type -eq 'object') { $members }
    elseif ($type -eq 'array') { , $items }
    elseif ($type -eq 'number') { [long] $text }
    elseif ($type -eq 'boolean') { $text -eq 'true' }
    else { $null }
}

function Format-Json($Value) {
    $json = (Format-JsonValue $Value).Replace("`n", '\n')
    while ($json -match '[\x00-\x1f]') {
        $json = $json.Replace($Matches[0], ('\u{0:x4}' -f [int] [char] $Matches[0]))
    }
    $json
}

function Format-JsonValue($Value) {
    if ($null -eq $Value) { 'null' }
    elseif ($Value -is [string]) { '"' + $Value.Replace('\', '\\').Replace('"', '\"') + '"' }
    elseif ($Value -is [bool]) { if ($Value) { 'true' } else { 'false' } }
    elseif ($Value -is [hashtable]) {
        $members = foreach ($member in $Value.GetEnumerator()) { """$($member.Key)"":" + (Format-JsonValue $member.Value) }
        '{' + ($members -join ',') + '}'
    }
    elseif ($Value -is [array]) {
        $items = foreach ($item in $Value) { Format-JsonValue $item }
        '[' + ($items -join ',') + ']'
    }
    else { "$Value" }
}

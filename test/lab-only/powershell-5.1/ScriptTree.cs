// Gives PowerShell's own parse of a script, in the form that tree.ts reads.
using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Management.Automation;
using System.Management.Automation.Language;
using System.Runtime.CompilerServices;
using System.Text.Json;

public static class ScriptTree
{
    public static string ToJson(string source)
    {
        var root = Parser.ParseInput(source, out var tokens, out var errors);
        return JsonSerializer.Serialize(new
        {
            root = Describe(root),
            errors = errors.Select(error => new { id = error.ErrorId, line = error.Extent.StartLineNumber }),
            tokens = tokens.SelectMany(WithNested).Select(token => new
            {
                kind = token.Kind.ToString(),
                text = token.Text,
                line = token.Extent.StartLineNumber,
            }),
        }, new JsonSerializerOptions { MaxDepth = 1000 });
    }

    static IEnumerable<Token> WithNested(Token token) =>
        token is StringExpandableToken { NestedTokens: { } nested } ? nested.SelectMany(WithNested).Prepend(token) : [token];

    static object Describe(object value) => value switch
    {
        Ast node => DescribeNode(node),
        string or bool => value,
        Enum or Type or ITypeName or VariablePath => value.ToString(),
        ITuple pair => new[] { Describe(pair[0]), Describe(pair[1]) },
        IEnumerable items => items.Cast<object>().Select(Describe).ToArray(),
        _ => null,
    };

    static object DescribeNode(Ast node)
    {
        var fields = new Dictionary<string, object>
        {
            ["kind"] = node.GetType().Name[..^"Ast".Length],
            ["line"] = node.Extent.StartLineNumber,
        };
        foreach (var property in node.GetType().GetProperties())
        {
            if (property.Name == "Parent" || (property.Name == "StaticType" && node is not ConstantExpressionAst)) continue;
            if (Describe(property.GetValue(node)) is { } field) fields[property.Name] = field;
        }
        return fields;
    }
}

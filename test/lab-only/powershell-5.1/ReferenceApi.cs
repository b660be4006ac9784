// Lists the public types and members of some assemblies, in the form that framework.ts reads.
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text.Json;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;

public static class ReferenceApi
{
    public static string ToJson(string folder)
    {
        var files = Directory.GetFiles(folder).Select(file => MetadataReference.CreateFromFile(file)).ToArray();
        var compilation = CSharpCompilation.Create("empty", references: files);
        return JsonSerializer.Serialize(files
            .SelectMany(file => TypesIn(((IAssemblySymbol)compilation.GetAssemblyOrModuleSymbol(file)).GlobalNamespace))
            .Select(Describe));
    }

    static IEnumerable<INamedTypeSymbol> TypesIn(INamespaceOrTypeSymbol parent) =>
        parent.GetMembers().OfType<INamespaceOrTypeSymbol>().Where(IsPublic)
            .SelectMany(child => child is INamedTypeSymbol type ? TypesIn(type).Prepend(type) : TypesIn(child));

    static bool IsPublic(ISymbol symbol) => symbol.DeclaredAccessibility == Accessibility.Public;

    static object Describe(INamedTypeSymbol type) => new
    {
        name = PlainName(type),
        assembly = type.ContainingAssembly.Name,
        isEnum = type.TypeKind == TypeKind.Enum,
        // PowerShell also finds the members of a type's interfaces.
        parents = type.AllInterfaces.Prepend(type.BaseType).Where(parent => parent != null).Select(Name),
        members = type.GetMembers().Where(IsPublic).Select(DescribeMember).Where(member => member != null),
    };

    static object DescribeMember(ISymbol member) => member switch
    {
        IMethodSymbol { MethodKind: MethodKind.Constructor } it => Method("new", true, it.ContainingType, it),
        IMethodSymbol it => Method(it.Name, it.IsStatic, it.ReturnType, it),
        IPropertySymbol it => new { name = it.MetadataName, isStatic = it.IsStatic, type = Name(it.Type) },
        IFieldSymbol it => new { name = it.Name, isStatic = it.IsStatic, type = Name(it.Type) },
        _ => null,
    };

    static object Method(string name, bool isStatic, ITypeSymbol type, IMethodSymbol method) => new
    {
        name,
        isStatic,
        type = Name(type),
        parameters = method.Parameters.Select(parameter => Name(parameter.Type)),
        required = method.Parameters.Count(parameter => !parameter.IsOptional && !parameter.IsParams),
        takesMore = method.Parameters.Any(parameter => parameter.IsParams),
    };

    static string Name(ITypeSymbol type) => type switch
    {
        IArrayTypeSymbol it => Name(it.ElementType) + "[]",
        ITypeParameterSymbol { TypeParameterKind: TypeParameterKind.Type } it => "!" + it.Ordinal,
        INamedTypeSymbol { IsGenericType: true } it => $"{PlainName(it)}<{string.Join(",", ArgumentsOf(it).Select(Name))}>",
        INamedTypeSymbol it => PlainName(it),
        _ => "System.Object",
    };

    // A nested type, such as List<T>.Enumerator, takes them from the type around it.
    static IEnumerable<ITypeSymbol> ArgumentsOf(INamedTypeSymbol type) =>
        type.Arity > 0 ? type.TypeArguments : ArgumentsOf(type.ContainingType);

    static string PlainName(INamedTypeSymbol type) => type.ContainingType == null
        ? $"{type.ContainingNamespace}.{type.MetadataName}"
        : $"{PlainName(type.ContainingType)}+{type.MetadataName}";
}

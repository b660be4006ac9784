# Declares Windows functions in memory. Add-Type would start a C# compiler and write temporary files.
# Handles and pointers are [long]: the bootstrap has made sure that this process is 64-bit.

# Each function is: library, name, return type, parameter types.
function Import-NativeFunction([object[]] $Functions) {
    $assembly = [Reflection.Emit.AssemblyBuilder]::DefineDynamicAssembly([Reflection.AssemblyName] 'Native', [Reflection.Emit.AssemblyBuilderAccess]::Run)
    $type = $assembly.DefineDynamicModule('Native').DefineType('Native')
    foreach ($function in $Functions) {
        $library, $name, $returns, $parameters = $function
        $method = $type.DefinePInvokeMethod(
            $name, $library, [Reflection.MethodAttributes] 'Public, Static, PinvokeImpl',
            [Reflection.CallingConventions]::Standard, $returns, [type[]] $parameters,
            [Runtime.InteropServices.CallingConvention]::Winapi, [Runtime.InteropServices.CharSet]::Unicode)
        $method.SetImplementationFlags([Reflection.MethodImplAttributes]::PreserveSig)
    }
    $type.CreateType()
}

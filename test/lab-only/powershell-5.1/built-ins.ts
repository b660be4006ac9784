/**
 * What Windows PowerShell 5.1 adds to .NET Framework. No reference assembly holds this, so add an
 * entry only after finding it in the documentation of 5.1.
 */

/** PowerShell loads these when it starts. */
export const LOADED_ASSEMBLIES = ['mscorlib', 'System', 'System.Core', 'System.Xml'];

/** A file that names one of their types must load the assembly, with `Add-Type -AssemblyName`. */
export const OTHER_ASSEMBLIES = ['System.Net.Http', 'System.Security', 'System.ServiceProcess'];

/**
 * Each way in which a cmdlet or a program may be called. `_` is an argument. None of them compiles
 * C#. Inline C# would need a check of its own, because 5.1's compiler stops at C# 5.
 */
export const COMMANDS = [
  'Add-Type -AssemblyName _',
  'Get-HnsNetwork -ErrorAction _',
  'Stop-Process -Id _ -Force -ErrorAction _',
  'Where-Object -Property _ -EQ _',
];

/** Short names, other than those that only leave out `System.` */
export const ACCELERATORS: Record<string, string> = {
  bool: 'System.Boolean',
  float: 'System.Single',
  hashtable: 'System.Collections.Hashtable',
  int: 'System.Int32',
  ipaddress: 'System.Net.IPAddress',
  long: 'System.Int64',
  ordered: 'System.Collections.Specialized.OrderedDictionary',
  pscustomobject: 'System.Object',
  ref: 'System.Object',
  regex: 'System.Text.RegularExpressions.Regex',
  switch: 'System.Boolean',
  xml: 'System.Xml.XmlDocument',
};

/** PowerShell's own types, with the type of each member. `::` is static, and `/2` has two arguments. */
export const OWN_TYPES: Record<string, Record<string, string>> = {
  CommandInfo: {
    Parameters: 'System.Collections.Generic.Dictionary`2<System.String,System.Object>',
  },
  CommandInvocationIntrinsics: { 'GetCommand/2': 'CommandInfo' },
  EngineIntrinsics: { InvokeCommand: 'CommandInvocationIntrinsics', SessionState: 'SessionState' },
  ErrorRecord: {
    Exception: 'System.Exception',
    FullyQualifiedErrorId: 'System.String',
    InvocationInfo: 'InvocationInfo',
  },
  InitialSessionState: { '::CreateDefault2/0': 'InitialSessionState' },
  InvocationInfo: { Line: 'System.String', MyCommand: 'ScriptInfo' },
  PowerShell: {
    '::Create/0': 'PowerShell',
    'AddArgument/1': 'PowerShell',
    'AddScript/1': 'PowerShell',
    'BeginInvoke/0': 'System.IAsyncResult',
    'EndInvoke/1': 'System.Object',
    RunspacePool: 'RunspacePool',
  },
  RunspaceFactory: { '::CreateRunspacePool/1': 'RunspacePool' },
  RunspacePool: {
    'Close/0': 'System.Void',
    'Open/0': 'System.Void',
    'SetMaxRunspaces/1': 'System.Boolean',
  },
  ScriptInfo: { ScriptBlock: 'ScriptBlock' },
  ScriptBlock: { '::Create/1': 'ScriptBlock' },
  SessionState: { LanguageMode: 'System.Enum' },
};

/** SslStream's callback is declared with the first type, and gets the second. */
export const ACTUAL_TYPES: Record<string, string> = {
  'System.Security.Cryptography.X509Certificates.X509Certificate':
    'System.Security.Cryptography.X509Certificates.X509Certificate2',
};

/** Properties that PowerShell gives to an object that lacks them. */
export const INTRINSIC_PROPERTIES = ['count', 'length'];

export const AUTOMATIC_VARIABLES: Record<string, string> = {
  executioncontext: 'EngineIntrinsics',
  false: 'System.Boolean',
  myinvocation: 'InvocationInfo',
  pid: 'System.Int32',
  psscriptroot: 'System.String',
  true: 'System.Boolean',
};

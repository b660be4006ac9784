/**
 * All that `scripts/` may use. The lab runs PowerShell 7, where far more works, so anything else
 * fails the test. Add an entry only if Windows PowerShell 5.1 or .NET Framework 4.7.2 has it.
 */

/** `_` is an argument. */
const COMMANDS = ['Add-Type -AssemblyName _', 'Stop-Process -Id _ -Force -ErrorAction _'];

const TYPES = `
  array BitConverter bool byte char Collections.DictionaryEntry ComponentModel.Win32Exception Console Convert
  DateTime Diagnostics.Process Diagnostics.ProcessStartInfo Diagnostics.Stopwatch Environment hashtable int
  IntPtr InvalidOperationException IO.Directory IO.File IO.FileAttributes IO.FileInfo IO.IOException IO.Path
  long Microsoft.Win32.Registry Microsoft.Win32.RegistryValueKind
  Microsoft.Win32.RegistryValueOptions Net.Dns Net.Security.RemoteCertificateValidationCallback
  Net.Security.SslStream Net.Sockets.TcpClient object Reflection.AssemblyName
  Reflection.CallingConventions Reflection.Emit.AssemblyBuilder
  Reflection.Emit.AssemblyBuilderAccess Reflection.MethodAttributes
  Reflection.MethodImplAttributes Runtime.InteropServices.CallingConvention
  Runtime.InteropServices.CharSet Runtime.InteropServices.Marshal
  Microsoft.Win32.SafeHandles.SafeRegistryHandle Security.AccessControl.RawSecurityDescriptor
  regex ScriptBlock scriptblock
  Security.AccessControl.DirectorySecurity Security.Authentication.AuthenticationException
  Security.Authentication.SslProtocols Security.Cryptography.CryptographicException
  Security.Cryptography.X509Certificates.OpenFlags
  Security.Cryptography.X509Certificates.StoreLocation
  Security.Cryptography.X509Certificates.X509Certificate2
  Security.Cryptography.X509Certificates.X509Store Security.Principal.WindowsBuiltInRole
  Security.Principal.WindowsIdentity Security.Principal.WindowsPrincipal
  Security.SecurityException ServiceProcess.ServiceController string Text.Encoding
  Threading.Thread TimeoutException TimeSpan type UnauthorizedAccessException`;

/** `/2` is the overload with two arguments. */
const STATIC_MEMBERS = `
  BitConverter::ToInt64/2 byte[]::new/1 ComponentModel.Win32Exception::new/1 Console::Out
  Convert::FromBase64String/1 Convert::ToBase64String/1 DateTime::UtcNow
  Diagnostics.Process::Start/1 Diagnostics.ProcessStartInfo::new/2
  Diagnostics.Stopwatch::StartNew/0 Environment::MachineName int[]::new/1 IntPtr::Size
  InvalidOperationException::new/1 IO.Directory::CreateDirectory/1 IO.Directory::Exists/1
  IO.Directory::Delete/1 IO.Directory::GetFileSystemEntries/1
  IO.File::Create/1 IO.File::Delete/1 IO.File::Exists/1
  IO.File::GetAttributes/1 IO.File::Open/4 IO.File::ReadAllBytes/1 IO.File::ReadAllText/1
  IO.File::SetAttributes/2 IO.File::WriteAllText/2 IO.FileAttributes::Hidden IO.IOException::new/1
  IO.Path::Combine/2 IO.Path::GetDirectoryName/1 IO.FileInfo::new/1
  Microsoft.Win32.Registry::LocalMachine
  Microsoft.Win32.RegistryValueOptions::DoNotExpandEnvironmentNames
  Net.Dns::GetHostAddressesAsync/1 Net.Security.SslStream::new/3 Net.Sockets.TcpClient::new/1
  object::Equals/2 Reflection.CallingConventions::Standard
  Reflection.Emit.AssemblyBuilder::DefineDynamicAssembly/2
  Reflection.Emit.AssemblyBuilderAccess::Run Reflection.MethodImplAttributes::PreserveSig
  Runtime.InteropServices.CallingConvention::Winapi Runtime.InteropServices.CharSet::Unicode
  regex::Unescape/1 ScriptBlock::Create/1
  Security.AccessControl.DirectorySecurity::new/2
  Security.AccessControl.RawSecurityDescriptor::new/1
  Security.Authentication.SslProtocols::Tls12
  Security.Cryptography.X509Certificates.StoreLocation::LocalMachine
  Security.Cryptography.X509Certificates.X509Certificate2::new/1
  Security.Cryptography.X509Certificates.X509Store::new/2
  Security.Principal.WindowsBuiltInRole::Administrator
  Security.Principal.WindowsIdentity::GetCurrent/0 Security.Principal.WindowsPrincipal::new/1
  ServiceProcess.ServiceController::new/1 string::Equals/2 Text.Encoding::ASCII
  Text.Encoding::Unicode Text.Encoding::UTF8 Threading.Thread::Sleep/1 TimeoutException::new/0
  TimeoutException::new/1 TimeSpan::FromSeconds/1`;

const OTHER_MEMBERS = `
  BinaryLength DiscretionaryAcl get_User/0 GetBinaryForm/2 GetFileSecurityW/5
  GetSecurityDescriptorSddlForm/1 Handle NtQueryKey/5 RegQueryValueExW/6 RegSetValueExW/6
  SetNamedSecurityInfoW/7
  Certificate ChainElements ChainPolicy ExtraStore Issuer RawData Subject ToString/1
  Add/1 AddressFamily AllocHGlobal/1 Attributes AuthenticateAsClient/4 Certificates Close/0 ConnectAsync/2
  Contains/1 ContainsKey/1 Count CreateSubKey/1 CreateType/0 Data DefineDynamicModule/1
  DefinePInvokeMethod/8 DefineType/1 DeleteSubKeyTree/2 DeleteValue/2 Dispose/0
  ElapsedMilliseconds Exception ExitCode Flush/0 Flush/1 FullyQualifiedErrorId
  get_Key/0 get_Value/0 GetBaseException/0 GetBytes/1 GetCommand/2 GetEnumerator/0 GetStream/0
  GetString/1 GetSubKeyNames/0 GetType/0 GetValue/1 GetValue/3 GetValueKind/1 GetValueNames/0
  HResult InvocationInfo InvokeCommand IsInRole/1 LanguageMode Length Line
  Message MoveFileExW/3 Name NtQueryInformationProcess/5 NtQuerySystemInformation/4
  NtReadVirtualMemory/5 Open/1 OpenProcess/3 OpenSCManagerW/3 OpenServiceW/3 OpenSubKey/1
  OpenSubKey/2 Parameters PtrToStringUni/1 QueryServiceStatusEx/5 ReadByte/0
  ReadInt32/2 ReadInt64/2 ReadIntPtr/2 ReadTimeout Replace/2 Result RtlAdjustPrivilege/4
  SessionState SetImplementationFlags/1 SetValue/3 Status Stop/0
  Thumbprint ToLowerInvariant/0 Trim/0 UseShellExecute Wait/1 WaitForExit/1 WaitForStatus/2
  StringToHGlobalUni/1 WinHttpGetDefaultProxyConfiguration/1 WinHttpSetDefaultProxyConfiguration/1
  Write/3 WriteLine/1`;

export const ALLOWED = new Set([
  ...COMMANDS.map((command) => `command ${command}`),
  ...words(TYPES).map((type) => `type ${type}`),
  ...words(STATIC_MEMBERS + OTHER_MEMBERS).map((member) => `member ${member}`),
]);

function words(text: string): string[] {
  return text.trim().split(/\s+/);
}

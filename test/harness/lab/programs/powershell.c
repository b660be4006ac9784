/* Stands in for powershell.exe. It gives pwsh.exe the console without which it does nothing. */
#include "common.h"

static void log_start(void) {
  static wchar_t line[TEXT_MAX + 64];
  ULARGE_INTEGER now;
  GetSystemTimeAsFileTime((FILETIME *)&now);
  unsigned long long unix_ms = now.QuadPart / 10000 - 11644473600000ULL;
  swprintf(line, ARRAYSIZE(line), L"%llu\tpowershell\t%ls\n", unix_ms, GetCommandLineW());
  HANDLE log = CreateFileW(L"C:\\lab\\events.log", FILE_APPEND_DATA,
                           FILE_SHARE_READ | FILE_SHARE_WRITE, NULL, OPEN_ALWAYS, 0, NULL);
  write_utf8(log, line, wcslen(line));
  CloseHandle(log);
}

int wmain(void) {
  static wchar_t command[TEXT_MAX];
  /* Only what came in over SSH counts, not what the lab runs itself. */
  if (_wgetenv(L"SSH_CONNECTION")) log_start();
  swprintf(command, TEXT_MAX, L"\"C:\\Program Files\\PowerShell\\7\\pwsh.exe\" %ls",
           own_arguments());
  return run_attached(command, CREATE_NO_WINDOW);
}

/* Hands SSH_ORIGINAL_COMMAND to the default shell, as Windows' sshd does. */
#include "common.h"

/* Quotes one argument so that the receiving program reads it back unchanged. */
static void append_quoted(wchar_t *line, const wchar_t *argument) {
  wchar_t *out = line + wcslen(line);
  *out++ = L'"';
  for (int backslashes = 0;; argument++) {
    if (*argument == L'"' || !*argument) {
      for (int i = backslashes + (*argument == L'"'); i > 0; i--) *out++ = L'\\';
    }
    if (!*argument) break;
    backslashes = *argument == L'\\' ? backslashes + 1 : 0;
    *out++ = *argument;
  }
  wcscpy(out, L"\"");
}

int wmain(void) {
  static wchar_t command[TEXT_MAX], shell[TEXT_MAX], line[4 * TEXT_MAX];
  if (!GetEnvironmentVariableW(L"SSH_ORIGINAL_COMMAND", command, TEXT_MAX)) {
    fputs("Lab nodes run commands only; they have no interactive shell.\n", stderr);
    return 1;
  }
  SetEnvironmentVariableW(L"SSH_ORIGINAL_COMMAND", NULL);
  BOOL overridden = _wgetenv(L"SSH_CONNECTION") &&
                    read_setting(L"SOFTWARE\\OpenSSH", L"DefaultShell", shell) &&
                    !wcsstr(_wcslwr(shell), L"cmd");
  if (overridden) {
    swprintf(line, ARRAYSIZE(line), L"\"%ls\" -c ", shell);
    append_quoted(line, command);
  } else {
    swprintf(line, ARRAYSIZE(line), L"\"C:\\Windows\\System32\\cmd.exe\" /c \"%ls\"", command);
  }
  DWORD code = run_attached(line, 0);
  /* A Unix exit status has eight bits, and a failure must not wrap around to success. */
  if (code && !(code & 0xff)) code = 1;
  /* Wine's orderly exit now and then trips an assertion in ld.so, which turns the code into 127. */
  fflush(stderr);
  TerminateProcess(GetCurrentProcess(), code);
  return code;
}

/* Stands in for shutdown.exe. The lab restarts a host on which it finds the request file. */
#include "common.h"

#define REQUEST L"C:\\lab\\restart-request"
#define ALREADY_SCHEDULED 1190

static int fail(const char *message, int code) {
  fprintf(stderr, "%s(%d)\n", message, code);
  return code;
}

static BOOL is_flag(const wchar_t *argument, const wchar_t *name) {
  return (*argument == L'/' || *argument == L'-') && _wcsicmp(argument + 1, name) == 0;
}

static int schedule(int seconds) {
  wchar_t line[16];
  HANDLE file = CreateFileW(REQUEST, GENERIC_WRITE, 0, NULL, CREATE_NEW, 0, NULL);
  if (file == INVALID_HANDLE_VALUE) {
    return fail("A system shutdown has already been scheduled.", ALREADY_SCHEDULED);
  }
  write_utf8(file, line, swprintf(line, ARRAYSIZE(line), L"%d\n", seconds));
  CloseHandle(file);
  return 0;
}

int wmain(int count, wchar_t **arguments) {
  BOOL restart = FALSE, cancel = FALSE;
  int seconds = 30;
  for (int i = 1; i < count; i++) {
    BOOL has_value = i + 1 < count;
    if (is_flag(arguments[i], L"r")) restart = TRUE;
    else if (is_flag(arguments[i], L"a")) cancel = TRUE;
    else if (is_flag(arguments[i], L"t") && has_value) seconds = _wtoi(arguments[++i]);
    else if ((is_flag(arguments[i], L"c") || is_flag(arguments[i], L"d")) && has_value) i++;
    else if (!is_flag(arguments[i], L"f")) return fail("Bad argument.", ERROR_INVALID_PARAMETER);
  }
  if (restart == cancel || seconds < 0) return fail("Give /r or /a.", ERROR_INVALID_PARAMETER);
  if (restart) return schedule(seconds);
  if (DeleteFileW(REQUEST)) return 0;
  return fail("No shutdown was in progress.", ERROR_NO_SHUTDOWN_IN_PROGRESS);
}

/* What the lab's stand-in programs share. */
#include <stdio.h>
#include <wchar.h>
#include <windows.h>

#define TEXT_MAX 32768

/* This process's command line, as typed, without the program's name. */
static inline const wchar_t *own_arguments(void) {
  const wchar_t *rest = GetCommandLineW();
  for (BOOL quoted = FALSE; *rest && (quoted || *rest != L' '); rest++) {
    if (*rest == L'"') quoted = !quoted;
  }
  while (*rest == L' ') rest++;
  return rest;
}

/* Reads a string or a list of strings under HKLM into TEXT_MAX characters. Empty if absent. */
static inline BOOL read_setting(const wchar_t *key, const wchar_t *name, wchar_t *text) {
  DWORD size = (TEXT_MAX - 2) * sizeof *text;
  ZeroMemory(text, TEXT_MAX * sizeof *text);
  RegGetValueW(HKEY_LOCAL_MACHINE, key, name, RRF_RT_REG_SZ | RRF_RT_REG_MULTI_SZ, NULL, text,
               &size);
  return *text != 0;
}

static inline void write_utf8(HANDLE file, const wchar_t *text, int length) {
  int size = WideCharToMultiByte(CP_UTF8, 0, text, length, NULL, 0, NULL, NULL);
  char *bytes = malloc(size);
  DWORD written;
  WideCharToMultiByte(CP_UTF8, 0, text, length, bytes, size, NULL, NULL);
  WriteFile(file, bytes, size, &written, NULL);
  free(bytes);
}

/* Runs a command on this process's standard streams, and returns its exit code. */
static inline DWORD run_attached(wchar_t *command, DWORD flags) {
  STARTUPINFOW startup = {
      .cb = sizeof startup,
      .dwFlags = STARTF_USESTDHANDLES,
      .hStdInput = GetStdHandle(STD_INPUT_HANDLE),
      .hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE),
      .hStdError = GetStdHandle(STD_ERROR_HANDLE),
  };
  PROCESS_INFORMATION child;
  DWORD code;
  if (!CreateProcessW(NULL, command, NULL, NULL, TRUE, flags, NULL, NULL, &startup, &child)) {
    code = GetLastError();
    fprintf(stderr, "Cannot start %ls: error %lu\n", command, code);
    return code;
  }
  WaitForSingleObject(child.hProcess, INFINITE);
  GetExitCodeProcess(child.hProcess, &code);
  return code;
}

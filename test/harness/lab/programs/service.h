/* Runs a program's start() as a service or, when the service manager is not its parent, plainly. */
#include "common.h"
#include <tlhelp32.h>

/* `service` is NULL outside a service. Returns a child whose end is ours too, or NULL. */
static HANDLE start(const wchar_t *service);

static SERVICE_STATUS_HANDLE status_handle;
static HANDLE stop_requested;
static HANDLE children;

static BOOL read_service_setting(const wchar_t *service, const wchar_t *subkey, const wchar_t *name,
                                 wchar_t *text) {
  wchar_t key[512];
  swprintf(key, ARRAYSIZE(key), L"SYSTEM\\CurrentControlSet\\Services\\%ls%ls", service, subkey);
  return read_setting(key, name, text);
}

/* Sets each NAME=value of a list in this process's environment. */
static void set_variables(wchar_t *list) {
  for (wchar_t *entry = list; *entry; entry += wcslen(entry) + 1) {
    wchar_t *equals = wcschr(entry + 1, L'=');
    if (!equals) continue;
    *equals = 0;
    SetEnvironmentVariableW(entry, equals + 1);
    *equals = L'=';
  }
}

static HANDLE start_child(wchar_t *command, wchar_t *environment) {
  STARTUPINFOW startup = {.cb = sizeof startup};
  PROCESS_INFORMATION child;
  DWORD flags = CREATE_NO_WINDOW | CREATE_SUSPENDED | CREATE_UNICODE_ENVIRONMENT;
  if (!CreateProcessW(NULL, command, NULL, NULL, FALSE, flags, environment, NULL, &startup, &child))
    ExitProcess(GetLastError());
  AssignProcessToJobObject(children, child.hProcess);
  ResumeThread(child.hThread);
  return child.hProcess;
}

static void wait_for_end(HANDLE child) {
  HANDLE ends[] = {stop_requested, child};
  WaitForMultipleObjects(child ? 2 : 1, ends, FALSE, INFINITE);
  TerminateJobObject(children, 0);
}

static void report(DWORD state) {
  SERVICE_STATUS status = {
      .dwServiceType = SERVICE_WIN32_OWN_PROCESS,
      .dwCurrentState = state,
      .dwControlsAccepted = state == SERVICE_RUNNING ? SERVICE_ACCEPT_STOP : 0,
  };
  SetServiceStatus(status_handle, &status);
}

static void WINAPI on_control(DWORD control) {
  if (control != SERVICE_CONTROL_STOP) return;
  report(SERVICE_STOP_PENDING);
  SetEvent(stop_requested);
}

static void WINAPI service_main(DWORD count, wchar_t **arguments) {
  static wchar_t overrides[TEXT_MAX];
  const wchar_t *service = arguments[0];
  status_handle = RegisterServiceCtrlHandlerW(service, on_control);
  /* Windows' service manager merges this value; Wine's does not. */
  read_service_setting(service, L"", L"Environment", overrides);
  set_variables(overrides);
  HANDLE child = start(service);
  report(SERVICE_RUNNING);
  wait_for_end(child);
  report(SERVICE_STOPPED);
}

static PROCESSENTRY32W find_process(DWORD id) {
  HANDLE snapshot = CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0);
  PROCESSENTRY32W entry = {.dwSize = sizeof entry};
  BOOL found = Process32FirstW(snapshot, &entry);
  while (found && entry.th32ProcessID != id) found = Process32NextW(snapshot, &entry);
  CloseHandle(snapshot);
  return found ? entry : (PROCESSENTRY32W){0};
}

int wmain(void) {
  SERVICE_TABLE_ENTRYW table[] = {{L"", service_main}, {NULL, NULL}};
  PROCESSENTRY32W parent = find_process(find_process(GetCurrentProcessId()).th32ParentProcessID);
  stop_requested = CreateEventW(NULL, TRUE, FALSE, NULL);
  children = CreateJobObjectW(NULL, NULL);
  /* Just trying the dispatcher will not do: under Wine it may take another service's pipe. */
  if (_wcsicmp(parent.szExeFile, L"services.exe") == 0) return !StartServiceCtrlDispatcherW(table);
  wait_for_end(start(NULL));
  return 0;
}

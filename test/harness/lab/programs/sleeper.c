/*
 * Stands in for any long-running program, under any file name, as a service or not. It writes its
 * environment to C:\lab\environment\<name>, and starts whatever follows " -- " as its child.
 * As ovsdb-server it holds OVS's database open, as the real one does.
 */
#include "service.h"

static void record_environment(const wchar_t *name) {
  wchar_t path[MAX_PATH], draft[MAX_PATH];
  wchar_t *block = GetEnvironmentStringsW(), *end = block;
  while (*end) end += wcslen(end) + 1;
  swprintf(path, MAX_PATH, L"C:\\lab\\environment\\%ls", name);
  swprintf(draft, MAX_PATH, L"%ls.%lu", path, GetCurrentProcessId());
  HANDLE file = CreateFileW(draft, GENERIC_WRITE, 0, NULL, CREATE_ALWAYS, 0, NULL);
  write_utf8(file, block, end - block);
  CloseHandle(file);
  MoveFileExW(draft, path, MOVEFILE_REPLACE_EXISTING);
}

static HANDLE start(const wchar_t *service) {
  wchar_t path[MAX_PATH], name[MAX_PATH];
  GetModuleFileNameW(NULL, path, MAX_PATH);
  _wsplitpath(path, NULL, NULL, name, NULL);
  if (_wcsicmp(name, L"ovsdb-server") == 0) {
    CreateFileW(L"C:\\openvswitch\\etc\\openvswitch\\conf.db", GENERIC_READ | GENERIC_WRITE,
                FILE_SHARE_READ | FILE_SHARE_WRITE, NULL, OPEN_ALWAYS, 0, NULL);
  }
  record_environment(name);
  if (service) record_environment(service);
  wchar_t *child = wcsstr(GetCommandLineW(), L" -- ");
  return child ? start_child(_wcsdup(child + 4), NULL) : NULL;
}

/* Stands in for NSSM: a service that starts what its Parameters key names. */
#include "service.h"

static HANDLE start(const wchar_t *service) {
  static wchar_t application[TEXT_MAX], parameters[TEXT_MAX], list[TEXT_MAX], command[TEXT_MAX];
  if (!service) ExitProcess(ERROR_FAILED_SERVICE_CONTROLLER_CONNECT);
  read_service_setting(service, L"\\Parameters", L"Application", application);
  read_service_setting(service, L"\\Parameters", L"AppParameters", parameters);
  swprintf(command, TEXT_MAX, L"\"%ls\" %ls", application, parameters);

  /* The child's environment is built in our own, which is put back afterwards. */
  wchar_t *own = GetEnvironmentStringsW();
  if (read_service_setting(service, L"\\Parameters", L"AppEnvironment", list)) {
    SetEnvironmentStringsW(list);
  }
  read_service_setting(service, L"\\Parameters", L"AppEnvironmentExtra", list);
  set_variables(list);
  wchar_t *environment = GetEnvironmentStringsW();
  SetEnvironmentStringsW(own);
  return start_child(command, environment);
}

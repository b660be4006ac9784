/* Keeps Wine's desktop open. Otherwise each PowerShell waits a second for a new one. */
#include <windows.h>

int wmain(void) {
  GetDesktopWindow();
  GetSystemMetrics(SM_CXSCREEN);
  /* Unlike Sleep, this wait ends when the Wine server does. */
  return WaitForSingleObject(GetCurrentProcess(), INFINITE);
}

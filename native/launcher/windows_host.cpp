// On Windows an addon names the program that it imports Node's functions from. That may be node.exe or the
// editor's own executable, so the imports are bound late, to whichever is running.
#ifdef _WIN32

#include <windows.h>
// windows.h must come first.
#include <delayimp.h>

namespace {

FARPROC WINAPI bind_to_host(unsigned event, DelayLoadInfo*) {
  return event == dliNotePreLoadLibrary ? reinterpret_cast<FARPROC>(GetModuleHandle(nullptr)) : nullptr;
}

}  // namespace

decltype(__pfnDliNotifyHook2) __pfnDliNotifyHook2 = bind_to_host;

#endif

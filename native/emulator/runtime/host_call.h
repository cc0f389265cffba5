// A host function that the launcher's addon calls. A program goes on after a fault, to print and exit as it
// sees fit. Such a function is left at once, so that the fault is told with its line.
#pragma once

#include "glider/abi.h"
#include "thread.h"

namespace glider_emu {

// In the form that the addon takes. It stays valid until the next.
const GliderEmuFault* publish(const Fault& fault);

// Returns only if this thread is in no such call, or an observer wants to see the rest. Hold no lock.
void leave_host_call(const Fault& fault);

}  // namespace glider_emu

// A capture on a GPU, as the rest of the CUPTI library sees it. Without one, these do nothing.
#pragma once

#include <cupti.h>

namespace glider_trace {

bool is_capturing();
// The calls that a capture makes are not the program's.
bool is_inside_capture();
// Before and after each call of the driver's, which the runtime's launches come to as well.
void capture_call(const CUpti_CallbackData& call);
void note_module(const CUpti_ModuleResourceData& module);
// Gives the capture a launch's time. Returns its number, or 0 if it is another kernel's.
uint64_t note_duration(uint32_t correlation, uint64_t durationNs);

}  // namespace glider_trace

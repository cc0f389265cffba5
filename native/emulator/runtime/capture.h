// A capture of one of a program's launches. Without one, these do nothing.
#pragma once

#include <functional>

#include "glider/notes.h"

namespace glider_emu {

void note_captured_variable(const GliderEmuVariable& variable);
void note_launch_in_graph(const GliderEmuKernel& kernel);

// From just before a launch until just after it.
class LaunchCapture {
 public:
  // `warmUp` makes the launch's threads ready, so that the first launch does not seem the costliest.
  LaunchCapture(const GliderEmuKernel& kernel, const GliderEmuShape& shape, bool isCooperative,
                const std::function<void()>& warmUp);

  // 0, if it is no launch of the kernel that is being captured.
  uint64_t number() const { return number_; }
  void end(uint64_t durationNs, bool hasFailed) const;

 private:
  uint64_t number_ = 0, startNs_ = 0;
  bool isSaving_ = false;
};

}  // namespace glider_emu

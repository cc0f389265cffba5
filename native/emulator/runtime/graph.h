// What the rest of the runtime needs of stream capture.
#pragma once

#include <functional>

#include "glider/graph_api.h"

namespace glider_emu {

bool is_capturing(cudaStream_t stream);
void capture(cudaStream_t stream, std::function<void()> work);
// If `origin` is being captured, so is `stream` from now on, into the same graph.
void join_capture(cudaStream_t stream, cudaStream_t origin);
// The error for a `call` that would wait for a stream which is being captured, and so runs nothing.
cudaError_t forbid_in_capture(const char* call, const void* site, cudaStream_t stream);

}  // namespace glider_emu

// Keeps a stream from starting until all its work is queued, so that the time between two events holds
// no wait for the host to submit a launch.
#pragma once

#include <atomic>
#include <chrono>
#include <future>

#include "cuda_driver.h"

namespace glider::cuda {

class Gate {
 public:
  class Hold {
   public:
    // The driver may wait for the stream while it queues work. Then the hold lets go by itself.
    explicit Hold(volatile uint32_t* flag, uint32_t ticket)
        : opener_(std::async(std::launch::async, [flag, ticket, released = release_.get_future()] {
            released.wait_for(std::chrono::milliseconds(250));
            *flag = ticket;
          })) {}
    ~Hold() { release_.set_value(); }

   private:
    std::promise<void> release_;
    std::future<void> opener_;
  };

  Gate() {
    *flag() = 0;
    driver().mapHost(&address_, memory_.get(), 0);
  }

  // A driver that cannot wait on memory leaves the stream running, and times are a little longer.
  Hold hold(void* stream) {
    ++ticket_;
    if (wait_) wait_(stream, address_, ticket_, 0);
    return Hold(flag(), ticket_);
  }

 private:
  using Wait = Result (*)(void*, Pointer, uint32_t, unsigned);

  volatile uint32_t* flag() const { return static_cast<volatile uint32_t*>(memory_.get()); }

  Handle<&Driver::releaseHost> memory_ =
      make<decltype(memory_)>(driver().allocateHost, sizeof(uint32_t), kDeviceMapped);
  Wait wait_ = reinterpret_cast<Wait>(driver().library.find("cuStreamWaitValue32_v2"));
  Pointer address_ = 0;
  uint32_t ticket_ = 0;
};

}  // namespace glider::cuda

#include "fiber.h"

#include <algorithm>

#ifdef __APPLE__
#define GLIDER_SWITCH_LABEL ".text\n.globl _glider_emu_switch\n.p2align 4\n_glider_emu_switch:\n"
#else
#define GLIDER_SWITCH_LABEL \
  ".text\n.globl glider_emu_switch\n.hidden glider_emu_switch\n.p2align 4\nglider_emu_switch:\n"
#endif

#if defined(__x86_64__)
__asm__(GLIDER_SWITCH_LABEL R"(
  pushq %rbp
  pushq %rbx
  pushq %r12
  pushq %r13
  pushq %r14
  pushq %r15
  movq %rsp, (%rdi)
  movq %rsi, %rsp
  popq %r15
  popq %r14
  popq %r13
  popq %r12
  popq %rbx
  popq %rbp
  ret
)");
// Six registers, the address to return to, and a slot that aligns the stack as a call would.
constexpr size_t kFrameSlots = 8, kReturnSlot = 6;
#elif defined(__aarch64__)
__asm__(GLIDER_SWITCH_LABEL R"(
  sub sp, sp, #160
  stp x19, x20, [sp, #0]
  stp x21, x22, [sp, #16]
  stp x23, x24, [sp, #32]
  stp x25, x26, [sp, #48]
  stp x27, x28, [sp, #64]
  stp x29, x30, [sp, #80]
  stp d8, d9, [sp, #96]
  stp d10, d11, [sp, #112]
  stp d12, d13, [sp, #128]
  stp d14, d15, [sp, #144]
  mov x9, sp
  str x9, [x0]
  mov sp, x1
  ldp x19, x20, [sp, #0]
  ldp x21, x22, [sp, #16]
  ldp x23, x24, [sp, #32]
  ldp x25, x26, [sp, #48]
  ldp x27, x28, [sp, #64]
  ldp x29, x30, [sp, #80]
  ldp d8, d9, [sp, #96]
  ldp d10, d11, [sp, #112]
  ldp d12, d13, [sp, #128]
  ldp d14, d15, [sp, #144]
  add sp, sp, #160
  ret
)");
constexpr size_t kFrameSlots = 20, kReturnSlot = 11;
#else
#error "The emulator runs on x86-64 and 64-bit Arm processors only."
#endif

namespace glider_emu {

// Wide enough that a large local array lands in it rather than in the next stack.
constexpr size_t kStackGuardBytes = 1024 * 1024;

// An odd number of pages apart, or the tops of the stacks would all want the same few entries of the TLB.
FiberStack::FiberStack(size_t index) : mapping_(kBytes + 1, kStackGuardBytes), stagger_(index % 61 * 192) {}

void* FiberStack::start(void (*entry)()) const {
  void** frame = reinterpret_cast<void**>(mapping_.end() - stagger_) - kFrameSlots;
  std::fill_n(frame, kFrameSlots, nullptr);
  frame[kReturnSlot] = reinterpret_cast<void*>(entry);
  return frame;
}

bool FiberStack::overflowedAt(const void* address) const {
  return mapping_.surrounds(address) && address < mapping_.begin();
}

}  // namespace glider_emu

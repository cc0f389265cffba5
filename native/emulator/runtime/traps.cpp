#include "traps.h"

#include <sys/ucontext.h>

#include <mutex>

#include "block.h"

namespace glider_emu {
namespace {

struct sigaction previous_actions[NSIG];

Trap read_trap(int signal, const siginfo_t& info, const ucontext_t& context) {
  Trap trap;
  trap.cause = signal == SIGFPE                        ? Trap::Arithmetic
               : signal == kStopSignal                 ? Trap::Stopped
               : signal == SIGSEGV || signal == SIGBUS ? Trap::Address
                                                       : Trap::Illegal;
  trap.address = info.si_addr;
#if defined(__APPLE__) && defined(__x86_64__)
  trap.code = reinterpret_cast<void*>(context.uc_mcontext->__ss.__rip);
#elif defined(__APPLE__)
  trap.code = reinterpret_cast<void*>(context.uc_mcontext->__ss.__pc);
#elif defined(__x86_64__)
  trap.code = reinterpret_cast<void*>(context.uc_mcontext.gregs[REG_RIP]);
  constexpr int kPageFault = 14, kWasWrite = 2;
  if (context.uc_mcontext.gregs[REG_TRAPNO] == kPageFault) {
    trap.access = context.uc_mcontext.gregs[REG_ERR] & kWasWrite ? Access::Write : Access::Read;
  } else if (trap.cause == Trap::Address) {
    trap.cause = Trap::Illegal;
  }
#else
  trap.code = reinterpret_cast<void*>(context.uc_mcontext.pc);
#endif
  return trap;
}

void on_signal(int signal, siginfo_t* info, void* context) {
  if (Block* block = Block::running())
    block->abandon(read_trap(signal, *info, *static_cast<ucontext_t*>(context)));
  if (signal == kStopSignal) return;
  // Not a kernel's doing: the process gets what it would have got without the emulator.
  const struct sigaction& previous = previous_actions[signal];
  if (previous.sa_flags & SA_SIGINFO) return previous.sa_sigaction(signal, info, context);
  sigaction(signal, &previous, nullptr);
  raise(signal);
}

void install_handlers() {
  struct sigaction action = {};
  action.sa_sigaction = on_signal;
  // The handler leaves by a fiber switch, which would not unblock the signal.
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART;
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, kStopSignal}) {
    sigaction(signal, &action, &previous_actions[signal]);
  }
}

}  // namespace

TrapScope::TrapScope() : stack_(128 * 1024) {
  static std::once_flag once;
  std::call_once(once, install_handlers);
  stack_t stack = {};
  stack.ss_sp = stack_.data();
  stack.ss_size = stack_.size();
  sigaltstack(&stack, nullptr);
}

TrapScope::~TrapScope() {
  stack_t stack = {};
  stack.ss_flags = SS_DISABLE;
  stack.ss_size = stack_.size();
  sigaltstack(&stack, nullptr);
}

}  // namespace glider_emu

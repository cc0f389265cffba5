#include "host_call.h"

#include <csetjmp>

#include "block.h"
#include "observer.h"
#include "site.h"
#include "streams.h"

namespace glider_emu {
namespace {

thread_local std::jmp_buf* way_out_of_call;
const GliderEmuFault* fault_of_call;

}  // namespace

const GliderEmuFault* publish(const Fault& fault) {
  static std::string message;
  static GliderEmuFault result;
  message = fault.message;
  const Site site = site_of(fault.code);
  result = {fault.kind, message.c_str(), site.binary, site.address, site_of(fault.otherCode).address};
  return &result;
}

// The function's objects are not destroyed. The worker is replaced after a fault.
void leave_host_call(const Fault& fault) {
  if (!way_out_of_call || observer || Block::running()) return;
  fault_of_call = publish(fault);
  std::longjmp(*way_out_of_call, 1);
}

}  // namespace glider_emu

const GliderEmuFault* glider_emu_call(const char* (*entry)(void**), void** arguments, const char** result) {
  using namespace glider_emu;
  std::jmp_buf wayOut;
  fault_of_call = nullptr;
  way_out_of_call = &wayOut;
  if (setjmp(wayOut) == 0) {
    *result = entry(arguments);
    wait_for_device();
  }
  way_out_of_call = nullptr;
  return fault_of_call;
}

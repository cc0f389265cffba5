#include "back_ends.h"

#ifdef _WIN32

std::unique_ptr<glider::Device> glider::open_emulator(const std::string&) {
  throw DeviceError("driver", "The emulator does not run on Windows itself. Open the folder in WSL.");
}

#else

#include <chrono>
#include <cstring>

#include "../emulator/include/glider/abi.h"
#include "library.h"

namespace glider {
namespace {

struct Runtime {
  const Library library;

#define GLIDER_IMPORT(member, name) decltype(&name) member = library.require<decltype(&name)>(#name)
  GLIDER_IMPORT(limits, glider_emu_limits);
  GLIDER_IMPORT(allocate, glider_emu_allocate);
  GLIDER_IMPORT(release, glider_emu_free);
  GLIDER_IMPORT(launch, glider_emu_launch);
  GLIDER_IMPORT(mostResidentBlocks, glider_emu_most_resident_blocks);
  GLIDER_IMPORT(call, glider_emu_call);
  GLIDER_IMPORT(takeTrace, glider_emu_take_trace);
  GLIDER_IMPORT(setDeadline, glider_emu_set_deadline);
  GLIDER_IMPORT(takeCaveats, glider_emu_take_caveats);
  GLIDER_IMPORT(forgetModules, glider_emu_forget_modules);
#undef GLIDER_IMPORT
};

class HostMemory : public Buffer {
 public:
  HostMemory(void* memory, size_t bytes) : Buffer(bytes), memory_(static_cast<char*>(memory)) {}

  uint64_t address() const override { return reinterpret_cast<uintptr_t>(memory_); }
  void write(size_t offset, const void* from, size_t bytes) override {
    std::memcpy(memory_ + offset, from, bytes);
  }
  void read(size_t offset, void* to, size_t bytes) override { std::memcpy(to, memory_ + offset, bytes); }
  void fill(uint8_t value) override { std::memset(memory_, value, bytes()); }

 protected:
  char* memory_;
};

class HostBuffer : public HostMemory {
 public:
  HostBuffer(const Runtime& runtime, size_t bytes, const std::string& label, GliderEmuSide side)
      : HostMemory(runtime.allocate(bytes, label.c_str(), side), bytes), owner_(memory_, runtime.release) {
    if (!memory_) throw DeviceError("memory", "There is no room for " + label + ".");
  }

 private:
  std::unique_ptr<void, bool (*)(void*)> owner_;
};

class HostModule : public Module {
 public:
  HostModule(const Runtime& runtime, const std::string& path) : runtime_(runtime), library_(path) {}
  ~HostModule() override { runtime_.forgetModules(); }

  void* kernel(const std::string& entry) override { return library_.require<void*>(entry); }
  void readSymbol(const std::string& name, void* to, size_t bytes) override {
    std::memcpy(to, library_.require<void*>(name), bytes);
  }
  std::unique_ptr<Buffer> variable(const std::string& entry, size_t bytes) override {
    return std::make_unique<HostMemory>(library_.require<void* (*)()>(entry)(), bytes);
  }

 private:
  const Runtime& runtime_;
  Library library_;
};

class Emulator : public Device {
 public:
  // Never unloaded: the runtime has threads and signal handlers of its own.
  explicit Emulator(const std::string& runtimePath) : runtime_(*new Runtime{Library(runtimePath)}) {}

  uint64_t freeBytes() override {
    GliderEmuLimits limits;
    runtime_.limits(&limits);
    // The rest is for the system, the editor and the host's copies.
    return limits.memoryBytes / 2;
  }

  std::unique_ptr<Module> load(const std::string& path) override {
    return std::make_unique<HostModule>(runtime_, path);
  }

  std::unique_ptr<Buffer> allocate(size_t bytes, const std::string& label) override {
    return std::make_unique<HostBuffer>(runtime_, bytes, label, GliderEmuSide::Either);
  }

  std::unique_ptr<Buffer> allocateArgument(size_t bytes, const std::string& label, bool isOnHost) override {
    return std::make_unique<HostBuffer>(runtime_, bytes, label,
                                        isOnHost ? GliderEmuSide::Host : GliderEmuSide::Device);
  }

  void run(const std::vector<Operation>& operations, uint64_t repeats) override {
    for (uint64_t turn = 0; turn < repeats; ++turn) {
      for (const Operation& operation : operations)
        std::visit([this](const auto& one) { perform(one); }, operation);
    }
  }

  std::vector<double> time(const std::vector<Sample>& samples) override {
    std::vector<double> nanoseconds;
    for (const Sample& sample : samples) {
      run(sample.prepare, 1);
      const auto start = std::chrono::steady_clock::now();
      run(sample.timed, 1);
      nanoseconds.push_back(
          std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count());
    }
    return nanoseconds;
  }

  Traced trace(const Sample& sample) override {
    run(sample.prepare, 1);
    runtime_.takeTrace(true);
    const double nanoseconds = time({{{}, sample.timed}}).front();
    return {nanoseconds, nanoseconds, runtime_.takeTrace(false)};
  }

  void setDeadline(double seconds) override { runtime_.setDeadline(seconds); }
  std::string takeCaveats(bool collectsMore) override { return runtime_.takeCaveats(collectsMore); }

 private:
  void perform(const Copy& copy) {
    copy.to->write(0, reinterpret_cast<const void*>(copy.from->address()), copy.from->bytes());
  }

  static void check(const GliderEmuFault* fault) {
    if (fault)
      throw DeviceError(fault->kind, fault->message, fault->binary ? fault->binary : "", fault->address,
                        fault->otherAddress);
  }

  void perform(const Launch& launch) {
    if (launch.kind == Launch::HostCall) {
      const char* result = nullptr;
      check(runtime_.call(reinterpret_cast<HostEntry>(launch.kernel), launch.argumentPointers().data(),
                          &result));
      return check_host_result(result);
    }
    if (launch.cluster[0] * launch.cluster[1] * launch.cluster[2] > 1)
      throw DeviceError("unsupported", "The emulator has no thread block clusters.");
    const auto &grid = launch.grid, &block = launch.block;
    const GliderEmuShape shape{
        {grid[0], grid[1], grid[2]}, {block[0], block[1], block[2]}, launch.sharedBytes};
    const bool isCooperative = launch.kind == Launch::Cooperative;
    if (isCooperative && uint64_t{grid[0]} * grid[1] * grid[2] > runtime_.mostResidentBlocks(&shape))
      throw too_many_to_cooperate(runtime_.mostResidentBlocks(&shape));
    const auto entry = reinterpret_cast<GliderEmuEntry>(launch.kernel);
    check(runtime_.launch(entry, launch.argumentPointers().data(), &shape, isCooperative));
  }

  const Runtime& runtime_;
};

}  // namespace

std::unique_ptr<Device> open_emulator(const std::string& runtimePath) {
  return std::make_unique<Emulator>(runtimePath);
}

}  // namespace glider

#endif

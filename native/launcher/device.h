// The one interface behind which every back end sits. A device loads, allocates, copies and launches.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

namespace glider {

using Dim3 = std::array<unsigned, 3>;

// `kind` is one of FaultKind in extension/core/protocol/calls.ts.
struct DeviceError : std::runtime_error {
  DeviceError(std::string kind, const std::string& message, std::string binary = "", uint64_t address = 0,
              uint64_t otherAddress = 0)
      : std::runtime_error(message),
        kind(std::move(kind)),
        binary(std::move(binary)),
        address(address),
        otherAddress(otherAddress) {}

  std::string kind;
  std::string binary;  // with `address`, the instruction to blame, where the device knows it
  uint64_t address;
  uint64_t otherAddress;  // in a deadlock, where the other threads wait
};

inline DeviceError too_many_to_cooperate(uint64_t mostBlocks) {
  return {"launch",
          "The kernel waits for its whole grid, so all its blocks must run at once, and the device holds " +
              std::to_string(mostBlocks) + " such blocks. Launch no more, and let each loop over the work."};
}

struct DeviceInfo {
  std::string name;
  uint64_t memoryBytes = 0;
  unsigned processors = 0;
  unsigned threadsPerBlock = 0;
  Dim3 block{}, grid{};
  unsigned sharedBytes = 0;
  unsigned computeCapability = 0;  // 90 for sm_90; 0 on a device that is no CUDA GPU
  unsigned cacheBytes = 0;
  bool hasWatchdog = false;  // whether the system stops long kernels, as it does on a GPU with a display
  // What one multiprocessor holds at once.
  struct {
    unsigned threads = 0, blocks = 0, registers = 0, sharedBytes = 0, reservedSharedBytes = 0;
  } processor;
};

class Buffer {
 public:
  explicit Buffer(size_t bytes) : bytes_(bytes) {}
  virtual ~Buffer() = default;

  size_t bytes() const { return bytes_; }
  virtual uint64_t address() const = 0;
  virtual void write(size_t offset, const void* from, size_t bytes) = 0;
  virtual void read(size_t offset, void* to, size_t bytes) = 0;
  virtual void fill(uint8_t value) = 0;

 private:
  size_t bytes_;
};

// A part of a buffer, which must outlive it.
class BufferPart : public Buffer {
 public:
  BufferPart(Buffer& whole, size_t offset, size_t bytes) : Buffer(bytes), whole_(whole), offset_(offset) {}

  uint64_t address() const override { return whole_.address() + offset_; }
  void write(size_t offset, const void* from, size_t bytes) override {
    whole_.write(offset_ + offset, from, bytes);
  }
  void read(size_t offset, void* to, size_t bytes) override { whole_.read(offset_ + offset, to, bytes); }
  void fill(uint8_t) override { throw std::logic_error("Only a whole buffer can be filled."); }

 private:
  Buffer& whole_;
  size_t offset_;
};

class Module {
 public:
  virtual ~Module() = default;

  // The device's own handle for a kernel, valid while the module is loaded.
  virtual void* kernel(const std::string& entry) = 0;
  virtual void readSymbol(const std::string& name, void* to, size_t bytes) = 0;
  // The memory of a __device__ or __constant__ variable, valid while the module is loaded.
  virtual std::unique_ptr<Buffer> variable(const std::string& entry, size_t /*bytes*/) {
    throw DeviceError("driver", "This device has no variable " + entry + ".");
  }
};

// An argument that points into a buffer.
struct BufferArgument {
  size_t rank;
  const Buffer* buffer;
  size_t offset;
};

// A host function behind a uniform signature. native/table/glider_host.h says what it returns.
using HostEntry = const char* (*)(void** arguments);

inline void check_host_result(const char* result) {
  const std::string words = result ? result : "";
  if (result) throw DeviceError(words.substr(0, words.find(' ')), words.substr(words.find(' ') + 1));
}

struct Launch {
  enum Kind { Plain, Cooperative, HostCall };

  void* kernel;  // or a HostEntry, which has no shape
  Dim3 grid, block;
  unsigned sharedBytes;
  std::vector<std::vector<uint8_t>> arguments;
  std::vector<BufferArgument> buffers;
  Kind kind = Plain;
  Dim3 cluster{};  // zeros, unless the launch gives it

  std::vector<void*> argumentPointers() const {
    std::vector<void*> pointers;
    for (const auto& bytes : arguments) pointers.push_back(const_cast<uint8_t*>(bytes.data()));
    return pointers;
  }
};

// Of a whole buffer onto one of the same size.
struct Copy {
  const Buffer* from;
  Buffer* to;
};

using Operation = std::variant<Launch, Copy>;

struct Sample {
  std::vector<Operation> prepare;  // not timed
  std::vector<Operation> timed;
};

// One sample, taken by itself.
struct Traced {
  double nanoseconds;  // by the device's plain clock
  double wallNs;
  std::string lines;  // of native/trace/record.h, for each kernel and copy
};

// As native/trace/timestamps.cpp numbers them.
enum class Recording { Kernels, AllWork, OverlappingWork };

struct CompileResult {
  bool ok;
  std::string log;
};

class Device {
 public:
  virtual ~Device() = default;

  virtual uint64_t freeBytes() = 0;
  virtual std::unique_ptr<Module> load(const std::string& path) = 0;
  // `label` names the buffer in fault messages.
  virtual std::unique_ptr<Buffer> allocate(size_t bytes, const std::string& label) = 0;
  // What a host function is given. The device reaches it on either side, and the function only on the host.
  virtual std::unique_ptr<Buffer> allocateArgument(size_t bytes, const std::string& label,
                                                   bool /*isOnHost*/) {
    return allocate(bytes, label);
  }
  // Does the operations `repeats` times over, and waits for them.
  virtual void run(const std::vector<Operation>& operations, uint64_t repeats) = 0;
  // Nanoseconds for each sample. None, if timestamps were asked for and did not come.
  virtual std::vector<double> time(const std::vector<Sample>& samples) = 0;
  // For a sample that may call a host function.
  virtual Traced trace(const Sample&) { throw DeviceError("driver", "This device runs no host function."); }
  // From now on, times samples through the library at this path; an empty one ends that. Returns whether it
  // does.
  virtual bool useTimestamps(const std::string& /*library*/, Recording) { return false; }
  // For a device that has a compiler of its own. `load` takes what it writes.
  virtual CompileResult compile(const std::string& /*source*/, const std::string& /*binaryPath*/) {
    throw DeviceError("driver", "This device has no compiler.");
  }
  // A device that can stop a kernel does so after this long. The supervisor kills the others.
  virtual void setDeadline(double /*seconds*/) {}
  // Lines of the trace, for arithmetic since the last call that a GPU would do differently.
  virtual std::string takeCaveats(bool /*collectsMore*/) { return {}; }
};

}  // namespace glider

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <iterator>

#include "back_ends.h"
#include "cuda_driver.h"
#include "cuda_hold.h"
#include "cuda_timestamps.h"

namespace glider {
namespace {

using cuda::Driver;
using cuda::driver;
using Event = cuda::Handle<&Driver::destroyEvent>;

class GpuMemory : public Buffer {
 public:
  GpuMemory(cuda::Pointer address, size_t bytes) : Buffer(bytes), address_(address) {}

  uint64_t address() const override { return address_; }
  void write(size_t offset, const void* from, size_t bytes) override {
    driver().copyToDevice(address_ + offset, from, bytes);
  }
  void read(size_t offset, void* to, size_t bytes) override {
    driver().copyToHost(to, address_ + offset, bytes);
  }
  void fill(uint8_t value) override { driver().fill(address_, value, bytes()); }

 protected:
  cuda::Pointer address_;
};

class GpuBuffer : public GpuMemory {
 public:
  explicit GpuBuffer(size_t bytes) : GpuMemory(0, bytes) {
    driver().allocate(&address_, bytes == 0 ? 1 : bytes);
  }
  ~GpuBuffer() override { driver().release.unchecked(address_); }
};

// Pinned memory has one address for the host and the device.
class PinnedBuffer : public GpuMemory {
 public:
  explicit PinnedBuffer(size_t bytes) : GpuMemory(0, bytes) {
    driver().allocateHost(&memory_, bytes == 0 ? 1 : bytes, cuda::kDeviceMapped);
    address_ = reinterpret_cast<uintptr_t>(memory_);
  }
  ~PinnedBuffer() override { driver().releaseHost.unchecked(memory_); }

 private:
  void* memory_ = nullptr;
};

std::string link_ptx(const std::string& parts) {
  constexpr int kPtxInput = 1;
  void* state = nullptr;
  driver().startLink(0, nullptr, nullptr, &state);
  const cuda::Handle<&Driver::destroyLink> owner(state);
  for (size_t at = 0, end; (end = parts.find('\0', at)) != parts.npos; at = end + 1)
    driver().addToLink(state, kPtxInput, &parts[at], end + 1 - at, nullptr, 0, nullptr, nullptr);
  void* cubin = nullptr;
  size_t bytes = 0;
  driver().completeLink(state, &cubin, &bytes);
  return {static_cast<const char*>(cubin), bytes};
}

class GpuModule : public Module {
 public:
  // The file is a cubin, or PTX, or the PTX of several sources with a zero byte after each.
  explicit GpuModule(const std::string& path) {
    std::ifstream file(std::filesystem::u8path(path), std::ios::binary);
    if (!file) throw DeviceError("driver", "Cannot read " + path + ".");
    std::string image(std::istreambuf_iterator<char>(file), {});
    if (image.rfind("\177ELF", 0) != 0 && image.find('\0') != image.npos) image = link_ptx(image);
    module_ = cuda::make<decltype(module_)>(driver().loadModule, image.c_str());
  }

  void* kernel(const std::string& entry) override {
    void* function = nullptr;
    driver().function(&function, module_.get(), entry.c_str());
    return function;
  }

  void readSymbol(const std::string& name, void* to, size_t bytes) override {
    variable(name, bytes)->read(0, to, bytes);
  }

  std::unique_ptr<Buffer> variable(const std::string& name, size_t bytes) override {
    cuda::Pointer address = 0;
    size_t size = 0;
    driver().global(&address, &size, module_.get(), name.c_str());
    if (size < bytes) throw DeviceError("driver", name + " is smaller than expected.");
    return std::make_unique<GpuMemory>(address, bytes);
  }

 private:
  cuda::Handle<&Driver::unloadModule> module_;
};

// A shared library with host functions. Its CUDA runtime takes the context that is current.
class GpuLibrary : public Module {
 public:
  // Never unloaded: it may have left threads and handlers behind.
  explicit GpuLibrary(const std::string& path) : library_(*new Library(path)) {}

  void* kernel(const std::string& entry) override { return library_.require<void*>(entry); }
  void readSymbol(const std::string& name, void* to, size_t bytes) override {
    std::copy_n(library_.require<const char*>(name), bytes, static_cast<char*>(to));
  }
  std::unique_ptr<Buffer> variable(const std::string& entry, size_t bytes) override {
    return std::make_unique<GpuMemory>(reinterpret_cast<uintptr_t>(library_.require<void* (*)()>(entry)()),
                                       bytes);
  }

 private:
  const Library& library_;
};

class Context {
 public:
  explicit Context(int index) {
    constexpr int kPrintfBufferLimit = 1;
    driver().init(0);
    driver().device(&device_, index);
    driver().retainContext(&context_, device_);
    makeCurrent();
    driver().setLimit.unchecked(kPrintfBufferLimit, 16 << 20);
  }
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context() { driver().releaseContext.unchecked(device_); }

  void makeCurrent() const { driver().setContext(context_); }
  unsigned processors() const {
    constexpr int kProcessorCount = 16;
    int count = 0;
    driver().deviceAttribute(&count, kProcessorCount, device_);
    return static_cast<unsigned>(count);
  }

 private:
  int device_ = 0;
  void* context_ = nullptr;
};

class Gpu : public Device {
 public:
  explicit Gpu(int index) : context_(index) {}

  uint64_t freeBytes() override {
    size_t free = 0, total = 0;
    driver().memoryInfo(&free, &total);
    return free;
  }

  std::unique_ptr<Module> load(const std::string& path) override {
    if (std::filesystem::u8path(path).extension() == ".so") return std::make_unique<GpuLibrary>(path);
    return std::make_unique<GpuModule>(path);
  }

  std::unique_ptr<Buffer> allocate(size_t bytes, const std::string&) override {
    return std::make_unique<GpuBuffer>(bytes);
  }

  std::unique_ptr<Buffer> allocateArgument(size_t bytes, const std::string& label, bool isOnHost) override {
    return isOnHost ? std::make_unique<PinnedBuffer>(bytes) : allocate(bytes, label);
  }

  void run(const std::vector<Operation>& operations, uint64_t repeats) override {
    for (uint64_t turn = 0; turn < repeats; ++turn) enqueue(operations);
    driver().synchronize();
  }

  bool useTimestamps(const std::string& library, Recording recording) override {
    if (recording_) timestamps_->stop();
    try {
      // Never unloaded: CUPTI has threads of its own.
      if (!timestamps_ && !library.empty()) timestamps_ = new cuda::Timestamps(library);
    } catch (const DeviceError&) {
      return false;
    }
    return recording_ = !library.empty() && timestamps_->start(recording);
  }

  std::vector<double> time(const std::vector<Sample>& samples) override {
    if (!recording_) return timeByEvents(samples);
    for (const Sample& sample : samples) {
      enqueue(sample.prepare);
      enqueue(sample.timed);
    }
    driver().synchronize();
    return timestamps_->take(samples);
  }

  Traced trace(const Sample& sample) override {
    run(sample.prepare, 1);
    if (recording_) timestamps_->lines();
    makeEvents(2);
    const auto start = std::chrono::steady_clock::now();
    if (!recording_) driver().recordEvent(events_[0].get(), stream_.get());
    enqueue(sample.timed);
    if (!recording_) driver().recordEvent(events_[1].get(), stream_.get());
    driver().synchronize();
    const std::chrono::duration<double, std::nano> wall = std::chrono::steady_clock::now() - start;
    if (recording_) return {0, wall.count(), timestamps_->lines()};
    float ms = 0;
    driver().elapsedMs(&ms, events_[0].get(), events_[1].get());
    return {ms * 1e6, wall.count(), ""};
  }

 private:
  void makeEvents(size_t count) {
    while (events_.size() < count) events_.push_back(cuda::make<Event>(driver().createEvent, 0u));
  }

  // The function may use streams that do not wait for Glider's, and may choose another GPU.
  void callOnHost(const Launch& call) {
    driver().synchronize();
    const char* result = reinterpret_cast<HostEntry>(call.kernel)(call.argumentPointers().data());
    context_.makeCurrent();
    driver().synchronize();
    check_host_result(result);
  }

  void launchCooperatively(const Launch& launch) {
    const auto &grid = launch.grid, &block = launch.block;
    int each = 0;
    driver().residentBlocks(&each, launch.kernel, static_cast<int>(block[0] * block[1] * block[2]),
                            launch.sharedBytes);
    const uint64_t most = uint64_t{context_.processors()} * static_cast<unsigned>(each);
    if (uint64_t{grid[0]} * grid[1] * grid[2] > most) throw too_many_to_cooperate(most);
    driver().launchCooperatively(launch.kernel, grid[0], grid[1], grid[2], block[0], block[1], block[2],
                                 launch.sharedBytes, stream_.get(), launch.argumentPointers().data());
  }

  // Older drivers lack this call, and their GPUs have no clusters.
  void launchInClusters(const Launch& launch) {
    constexpr int kCooperative = 2, kClusterSides = 4, kAllowsLargeClusters = 14;
    const cuda::LaunchAttribute attributes[] = {{kClusterSides, launch.cluster},
                                                {kCooperative, {launch.kind == Launch::Cooperative}}};
    const cuda::LaunchConfig config{launch.grid,   launch.block, launch.sharedBytes,
                                    stream_.get(), attributes,   2};
    static const cuda::Call<const cuda::LaunchConfig*, void*, void**, void**> call{driver().library,
                                                                                   "cuLaunchKernelEx"};
    driver().setFunctionAttribute.unchecked(launch.kernel, kAllowsLargeClusters, 1);
    call(&config, launch.kernel, launch.argumentPointers().data(), nullptr);
  }

  std::vector<double> timeByEvents(const std::vector<Sample>& samples) {
    makeEvents(2 * samples.size());
    {
      const auto hold = gate_.hold(stream_.get());
      for (size_t at = 0; at < samples.size(); ++at) {
        enqueue(samples[at].prepare);
        driver().recordEvent(events_[2 * at].get(), stream_.get());
        enqueue(samples[at].timed);
        driver().recordEvent(events_[2 * at + 1].get(), stream_.get());
      }
    }
    driver().synchronize();

    std::vector<double> nanoseconds;
    for (size_t at = 0; at < samples.size(); ++at) {
      float ms = 0;
      driver().elapsedMs(&ms, events_[2 * at].get(), events_[2 * at + 1].get());
      nanoseconds.push_back(ms * 1e6);
    }
    return nanoseconds;
  }

  void enqueue(const std::vector<Operation>& operations) {
    for (const Operation& operation : operations)
      std::visit([this](const auto& one) { enqueue(one); }, operation);
  }

  void enqueue(const Copy& copy) {
    driver().copyOnDevice(copy.to->address(), copy.from->address(), copy.from->bytes(), stream_.get());
  }

  void enqueue(const Launch& launch) {
    if (launch.kind == Launch::HostCall) return callOnHost(launch);
    // CUfunction_attribute
    constexpr int kMaxThreads = 0, kRegisters = 4, kMaxDynamicSharedBytes = 8;
    const auto attribute = [&launch](int which) {
      int value = 0;
      driver().functionAttribute(&value, which, launch.kernel);
      return static_cast<unsigned>(value);
    };
    if (launch.sharedBytes > 0 && launch.sharedBytes > attribute(kMaxDynamicSharedBytes)) {
      driver().setFunctionAttribute.unchecked(launch.kernel, kMaxDynamicSharedBytes,
                                              static_cast<int>(launch.sharedBytes));
    }
    if (launch.cluster[0] != 0) return launchInClusters(launch);
    if (launch.kind == Launch::Cooperative) return launchCooperatively(launch);
    const auto &grid = launch.grid, &block = launch.block;
    const cuda::Result result = driver().launch.unchecked(
        launch.kernel, grid[0], grid[1], grid[2], block[0], block[1], block[2], launch.sharedBytes,
        stream_.get(), launch.argumentPointers().data(), nullptr);
    constexpr cuda::Result kInvalidValue = 1, kOutOfResources = 701;
    if (result != kInvalidValue && result != kOutOfResources)
      return cuda::check(result, driver().launch.name);
    throw DeviceError(
        "launch", "The kernel allows " + std::to_string(attribute(kMaxThreads)) + " threads a block (at " +
                      std::to_string(attribute(kRegisters)) + " registers each) and " +
                      std::to_string(attribute(kMaxDynamicSharedBytes)) + " bytes of dynamic shared memory.");
  }

  Context context_;
  // A blocking stream, so that it keeps its order with the copies and fills on the default stream.
  cuda::Handle<&Driver::destroyStream> stream_ = cuda::make<decltype(stream_)>(driver().createStream, 0u);
  cuda::Gate gate_;
  std::vector<Event> events_;
  const cuda::Timestamps* timestamps_ = nullptr;
  bool recording_ = false;
};

}  // namespace

std::unique_ptr<Device> open_gpu(int index) { return std::make_unique<Gpu>(index); }

}  // namespace glider

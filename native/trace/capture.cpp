// Stops at the launches of one kernel, and hands them to the recorder.
#include "capture.h"

#include <elf.h>

#include <mutex>
#include <unordered_map>

#include "activity.h"
#include "driver_memory.h"
#include "launches.h"
#include "names.h"
#include "recorder.h"

namespace glider_trace {
namespace {

struct Capture {
  // Held from before a launch of the kernel until after it, if that launch is being saved.
  std::mutex turn;
  std::optional<DriverMemory> memory;

  std::mutex mutex;
  std::unordered_map<std::string, bool> isKernel;
  std::set<std::string> variableSymbols;
  std::unordered_map<uint32_t, uint64_t> numbers;
  uint32_t savedCorrelation = 0;
  uint64_t savedNs = 0;
};

// Never destroyed: the last records come while the program exits.
Capture& capture() {
  static Capture& instance = *new Capture;
  return instance;
}

thread_local bool is_inside = false;
thread_local std::unique_lock<std::mutex> saving;

struct DriverLaunch {
  CUfunction function;
  void **arguments, **extra;
  CapturedLaunch launch;
};

DriverLaunch read_call(const CUpti_CallbackData& call, const Launch& shape) {
  const auto& [grid, block, sharedBytes, stream] = shape;
  CapturedLaunch launch{
      demangle(call.symbolName), {grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, sharedBytes, false};
#if CUDA_VERSION >= 11080
  if (is_named(call, {"cuLaunchKernelEx"})) {
    const auto& given = parameters_of<cuLaunchKernelEx_params>(call);
    for (unsigned at = 0; at < given.config->numAttrs; ++at) {
      const auto& value = given.config->attrs[at].value;
      const auto id = given.config->attrs[at].id;
      if (id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE) launch.isCooperative = value.cooperative;
      if (id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)
        launch.cluster = {value.clusterDim.x, value.clusterDim.y, value.clusterDim.z};
    }
    return {given.f, given.kernelParams, given.extra, launch};
  }
#endif
  const auto& given = parameters_of<cuLaunchKernel_params>(call);
  launch.isCooperative = is_named(call, {"cuLaunchCooperativeKernel"});
  return {given.f, given.kernelParams, launch.isCooperative ? nullptr : given.extra, launch};
}

// The handle is a CUfunction or a CUkernel, and each has its own calls. False, if the driver has neither.
bool read_arguments(DriverLaunch& call) {
  const char* packed = nullptr;
  for (void** option = call.extra; option && *option != CU_LAUNCH_PARAM_END; option += 2)
    if (*option == CU_LAUNCH_PARAM_BUFFER_POINTER) packed = static_cast<const char*>(option[1]);
  for (size_t rank = 0, offset = 0, bytes = 0;; ++rank) {
    const CUresult result = call_driver("cuFuncGetParamInfo", call.function, rank, &offset, &bytes);
    if (result == CUDA_ERROR_NOT_SUPPORTED) return false;
    // The first of these answers that there are no more.
    if (result == CUDA_ERROR_INVALID_VALUE && rank > 0) return true;
    if (result != CUDA_SUCCESS && !driver_does("cuKernelGetParamInfo", call.function, rank, &offset, &bytes))
      return true;
    if (!packed && !call.arguments) return true;
    call.launch.arguments.emplace_back(packed ? packed + offset : static_cast<char*>(call.arguments[rank]),
                                       bytes);
  }
}

std::vector<Region> variables_beside(CUfunction function) {
  CUmodule module = nullptr;
  if (!driver_does("cuFuncGetModule", &module, function) &&
      !(driver_does("cuKernelGetFunction", &function, function) &&
        driver_does("cuFuncGetModule", &module, function)))
    return {};
  std::unique_lock<std::mutex> lock(capture().mutex);
  const std::set<std::string> symbols = capture().variableSymbols;
  lock.unlock();
  std::vector<Region> variables;
  for (const std::string& symbol : symbols) {
    Region variable;
    variable.variable = bare_name(demangle(symbol.c_str()));
    if (driver_does("cuModuleGetGlobal_v2", &variable.address, &variable.bytes, module, symbol.c_str()))
      variables.push_back(variable);
  }
  return variables;
}

bool is_going_into_graph(const CUpti_CallbackData& call, CUstream stream) {
  if (!stream && std::strstr(call.functionName, "_ptsz")) stream = CU_STREAM_PER_THREAD;
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  return driver_does("cuStreamIsCapturing", stream, &status) && status != CU_STREAM_CAPTURE_STATUS_NONE;
}

bool is_kernel(const char* symbol) {
  const std::lock_guard<std::mutex> lock(capture().mutex);
  const auto [known, isNew] = capture().isKernel.emplace(symbol, false);
  if (isNew) known->second = Recorder::get()->isKernel(demangle(symbol));
  return known->second;
}

void before_launch(Recorder& recorder, const CUpti_CallbackData& call, const Launch& shape) {
  std::unique_lock<std::mutex> turn(capture().turn);
  if (is_going_into_graph(call, shape.stream)) return recorder.refuse("graph", 0);
  const uint64_t number = recorder.nextNumber();
  {
    const std::lock_guard<std::mutex> lock(capture().mutex);
    capture().numbers[call.correlationId] = number;
    capture().savedCorrelation = call.correlationId;
    capture().savedNs = 0;
  }
  DriverLaunch given = read_call(call, shape);
  if (!read_arguments(given)) return recorder.refuse("driver", number);
  DriverMemory& memory = capture().memory.emplace();
  if (!recorder.wants(given.launch, number, memory)) return;
  if (!driver_does("cuCtxSynchronize")) return recorder.refuse("failed", number);
  std::vector<Region> variables = variables_beside(given.function);
  memory.prepareForData();
  if (!recorder.begin(std::move(given.launch), number, memory, std::move(variables))) return;
  saving = std::move(turn);
  // It runs alone, so it can be timed as its replay will be.
  if (may_overlap) record_overlapping(false);
}

void after_launch(Recorder& recorder, const CUpti_CallbackData& call) {
  const std::unique_lock<std::mutex> turn = std::move(saving);
  const bool hasRun = *static_cast<const CUresult*>(call.functionReturnValue) == CUDA_SUCCESS &&
                      driver_does("cuCtxSynchronize");
  cuptiActivityFlushAll(0);
  if (may_overlap) record_overlapping(true);
  if (!hasRun) {
    recorder.abandon("failed");
    return;
  }
  std::unique_lock<std::mutex> lock(capture().mutex);
  const uint64_t durationNs = capture().savedNs;
  lock.unlock();
  constexpr uint64_t kNoiseNs = 2000;
  recorder.end(durationNs, durationNs, kNoiseNs);
}

}  // namespace

bool is_capturing() { return Recorder::get() != nullptr; }
bool is_inside_capture() { return is_inside; }

void capture_call(const CUpti_CallbackData& call) {
  const std::optional<Launch> shape = is_capturing() ? launch_of(call) : std::nullopt;
  if (!shape || !call.symbolName) return;
  is_inside = true;
  if (saving)
    after_launch(*Recorder::get(), call);
  else if (call.callbackSite == CUPTI_API_ENTER && is_kernel(call.symbolName))
    before_launch(*Recorder::get(), call, *shape);
  is_inside = false;
}

// The driver finds a variable by its symbol, which only the module's own table has.
void note_module(const CUpti_ModuleResourceData& module) {
  const char* image = module.pCubin;
  if (!image || module.cubinSize < sizeof(Elf64_Ehdr) || std::memcmp(image, ELFMAG, SELFMAG) != 0) return;
  const auto& header = *reinterpret_cast<const Elf64_Ehdr*>(image);
  const auto* sections = reinterpret_cast<const Elf64_Shdr*>(image + header.e_shoff);
  for (const Elf64_Shdr* table = sections; table < sections + header.e_shnum; ++table) {
    if (table->sh_type != SHT_SYMTAB) continue;
    const auto* symbols = reinterpret_cast<const Elf64_Sym*>(image + table->sh_offset);
    for (size_t at = 0; at < table->sh_size / sizeof *symbols; ++at) {
      const char* name = image + sections[table->sh_link].sh_offset + symbols[at].st_name;
      const unsigned type = ELF64_ST_TYPE(symbols[at].st_info);
      if (type == STT_FUNC || type == STT_SECTION || !*name || !Recorder::get()->isVariable(demangle(name)))
        continue;
      const std::lock_guard<std::mutex> lock(capture().mutex);
      capture().variableSymbols.insert(name);
    }
  }
}

uint64_t note_duration(uint32_t correlation, uint64_t durationNs) {
  if (!is_capturing()) return 0;
  const std::lock_guard<std::mutex> lock(capture().mutex);
  if (correlation == capture().savedCorrelation) capture().savedNs = durationNs;
  const auto found = capture().numbers.extract(correlation);
  return found ? found.mapped() : 0;
}

}  // namespace glider_trace

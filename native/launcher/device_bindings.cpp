#include <cstring>
#include <map>

#include "back_ends.h"
#include "bindings.h"

namespace glider {
namespace {

template <class Items, class Convert>
Napi::Array from_items(Napi::Env env, const Items& items, Convert convert) {
  auto array = Napi::Array::New(env);
  for (const auto& item : items) array[array.Length()] = convert(item);
  return array;
}

template <class Items>
Napi::Array from_numbers(Napi::Env env, const Items& numbers) {
  return from_items(env, numbers, [env](double number) { return Napi::Number::New(env, number); });
}

Dim3 to_dim3(Napi::Value value) {
  const auto sizes = to_vector(value, to_unsigned);
  return {sizes.at(0), sizes.at(1), sizes.at(2)};
}

Napi::Object from_info(Napi::Env env, const DeviceInfo& info) {
  auto limits = Napi::Object::New(env);
  limits["threadsPerBlock"] = info.threadsPerBlock;
  limits["block"] = from_numbers(env, info.block);
  limits["grid"] = from_numbers(env, info.grid);
  limits["sharedBytes"] = info.sharedBytes;
  auto object = Napi::Object::New(env);
  object["name"] = info.name;
  object["memoryBytes"] = static_cast<double>(info.memoryBytes);
  object["processors"] = info.processors;
  object["computeCapability"] = info.computeCapability;
  object["cacheBytes"] = info.cacheBytes;
  object["hasWatchdog"] = info.hasWatchdog;
  object["limits"] = limits;
  auto processor = Napi::Object::New(env);
  processor["threads"] = info.processor.threads;
  processor["blocks"] = info.processor.blocks;
  processor["registers"] = info.processor.registers;
  processor["sharedBytes"] = info.processor.sharedBytes;
  processor["reservedSharedBytes"] = info.processor.reservedSharedBytes;
  object["processor"] = processor;
  return object;
}

Napi::Value survey(const Napi::CallbackInfo& call) {
  const GpuSurvey found = survey_gpus();
  auto object = Napi::Object::New(call.Env());
  object["status"] = found.status;
  object["detail"] = found.detail;
  object["driverVersion"] = found.driverVersion;
  object["gpus"] =
      from_items(call.Env(), found.gpus, [&](const DeviceInfo& info) { return from_info(call.Env(), info); });
  return object;
}

Napi::Value survey_opencl_devices(const Napi::CallbackInfo& call) {
  const OpenclSurvey found = survey_opencl();
  auto object = Napi::Object::New(call.Env());
  object["detail"] = found.detail;
  object["devices"] = from_items(call.Env(), found.devices, [&](const OpenclInfo& info) {
    Napi::Object device = from_info(call.Env(), info);
    device["driver"] = info.driver;
    device["isCpu"] = info.isCpu;
    return device;
  });
  return object;
}

// Runs `work`, and turns what it throws into a JavaScript error that keeps the fault's fields.
template <class Work>
auto translating_errors(Napi::Env env, Work work) {
  try {
    return work();
  } catch (const DeviceError& fault) {
    Napi::Error error = Napi::Error::New(env, fault.what());
    error.Set("kind", fault.kind);
    error.Set("binary", fault.binary);
    error.Set("address", static_cast<double>(fault.address));
    error.Set("otherAddress", static_cast<double>(fault.otherAddress));
    throw error;
  }
}

// JavaScript holds modules and buffers by number, and frees them itself: the garbage collector knows
// nothing of a device's memory.
class DeviceBinding : public Napi::ObjectWrap<DeviceBinding> {
 public:
  explicit DeviceBinding(const Napi::CallbackInfo& call) : ObjectWrap(call) {
    device_ = translating_errors(call.Env(), [&] {
      const auto address = call[0].As<Napi::Object>();
      const std::string kind = to_text(address.Get("kind"));
      if (kind == "gpu") return open_gpu(to_int(address.Get("index")));
      const std::string runtime = to_text(address.Get("runtime"));
      return kind == "opencl" ? open_opencl(to_int(address.Get("index")), runtime) : open_emulator(runtime);
    });
  }

  static Napi::Function define(Napi::Env env) {
    using Self = DeviceBinding;
    return DefineClass(env, "Device",
                       {method<&Self::freeBytes>("freeBytes"),
                        method<&Self::setDeadline>("setDeadline"),
                        method<&Self::takeCaveats>("takeCaveats"),
                        method<&Self::load>("load"),
                        method<&Self::unload>("unload"),
                        method<&Self::readSymbol>("readSymbol"),
                        method<&Self::variable>("variable"),
                        method<&Self::allocate>("allocate"),
                        method<&Self::allocateArgument>("allocateArgument"),
                        method<&Self::part>("part"),
                        method<&Self::release>("free"),
                        method<&Self::address>("address"),
                        method<&Self::write>("write"),
                        method<&Self::read>("read"),
                        method<&Self::fill>("fill"),
                        method<&Self::run>("run"),
                        method<&Self::time>("time"),
                        method<&Self::trace>("trace"),
                        method<&Self::compile>("compile"),
                        method<&Self::useTimestamps>("useTimestamps")});
  }

 private:
  using Call = const Napi::CallbackInfo&;

  template <auto Method>
  Napi::Value invoke(Call call) {
    return translating_errors(call.Env(), [&]() -> Napi::Value {
      if constexpr (std::is_void_v<decltype((this->*Method)(call))>) {
        (this->*Method)(call);
        return call.Env().Undefined();
      } else {
        return Napi::Value::From(call.Env(), (this->*Method)(call));
      }
    });
  }

  template <auto Method>
  static PropertyDescriptor method(const char* name) {
    return InstanceMethod(name, &DeviceBinding::invoke<Method>);
  }

  double freeBytes(Call) { return static_cast<double>(device_->freeBytes()); }
  void setDeadline(Call call) { device_->setDeadline(call[0].As<Napi::Number>()); }

  Napi::String takeCaveats(Call call) {
    return Napi::String::New(call.Env(), device_->takeCaveats(call[0].ToBoolean()));
  }

  bool useTimestamps(Call call) {
    return device_->useTimestamps(to_text(call[0]), static_cast<Recording>(to_int(call[1])));
  }

  Napi::Object compile(Call call) {
    const CompileResult result = device_->compile(to_bytes(call[0]), to_text(call[1]));
    auto object = Napi::Object::New(call.Env());
    object["ok"] = result.ok;
    object["output"] = result.log;
    return object;
  }

  unsigned load(Call call) {
    modules_.emplace(nextHandle_, device_->load(to_text(call[0])));
    return nextHandle_++;
  }

  void unload(Call call) { modules_.erase(to_unsigned(call[0])); }

  void readSymbol(Call call) {
    auto bytes = call[2].As<Napi::Uint8Array>();
    module(call[0]).readSymbol(to_text(call[1]), bytes.Data(), bytes.ByteLength());
  }

  unsigned variable(Call call) {
    buffers_.emplace(nextHandle_, module(call[0]).variable(to_text(call[1]), to_count(call[2])));
    return nextHandle_++;
  }

  unsigned allocate(Call call) {
    buffers_.emplace(nextHandle_, device_->allocate(to_count(call[0]), to_text(call[1])));
    return nextHandle_++;
  }

  unsigned allocateArgument(Call call) {
    buffers_.emplace(nextHandle_,
                     device_->allocateArgument(to_count(call[0]), to_text(call[1]), call[2].ToBoolean()));
    return nextHandle_++;
  }

  unsigned part(Call call) {
    const uint64_t bytes = to_count(call[2]);
    buffers_.emplace(nextHandle_,
                     std::make_unique<BufferPart>(holding(call, bytes), to_count(call[1]), bytes));
    return nextHandle_++;
  }

  Napi::BigInt address(Call call) { return Napi::BigInt::New(call.Env(), buffer(call[0]).address()); }
  void release(Call call) { buffers_.erase(to_unsigned(call[0])); }
  void fill(Call call) { buffer(call[0]).fill(static_cast<uint8_t>(to_unsigned(call[1]))); }

  void write(Call call) {
    const auto bytes = call[2].As<Napi::Uint8Array>();
    holding(call, bytes.ByteLength()).write(to_count(call[1]), bytes.Data(), bytes.ByteLength());
  }

  void read(Call call) {
    auto bytes = call[2].As<Napi::Uint8Array>();
    holding(call, bytes.ByteLength()).read(to_count(call[1]), bytes.Data(), bytes.ByteLength());
  }

  void run(Call call) { device_->run(operations(call[0]), to_count(call[1])); }

  Napi::Array time(Call call) {
    return from_numbers(call.Env(),
                        device_->time(to_vector(call[0], [this](Napi::Value one) { return sample(one); })));
  }

  Napi::Object trace(Call call) {
    const Traced traced = device_->trace(sample(call[0]));
    auto object = Napi::Object::New(call.Env());
    object["nanoseconds"] = traced.nanoseconds;
    object["wallNs"] = traced.wallNs;
    object["lines"] = traced.lines;
    return object;
  }

  Sample sample(Napi::Value value) const {
    const auto object = value.As<Napi::Object>();
    return {operations(object.Get("prepare")), operations(object.Get("timed"))};
  }

  Module& module(Napi::Value handle) const { return *modules_.at(to_unsigned(handle)); }
  Buffer& buffer(Napi::Value handle) const { return *buffers_.at(to_unsigned(handle)); }

  // The buffer of a call that starts (handle, offset), once it is known to hold `bytes` from there.
  Buffer& holding(Call call, size_t bytes) const {
    Buffer& found = buffer(call[0]);
    const uint64_t offset = to_count(call[1]);
    if (offset > found.bytes() || bytes > found.bytes() - offset)
      throw std::out_of_range("The copy is outside its buffer.");
    return found;
  }

  void addArgument(Launch& launch, Napi::Value value) const {
    if (value.IsTypedArray()) {
      const auto bytes = value.As<Napi::Uint8Array>();
      launch.arguments.emplace_back(bytes.Data(), bytes.Data() + bytes.ByteLength());
      return;
    }
    const auto pointer = value.As<Napi::Object>();
    if (pointer.Has("host")) {
      const void* address = pointer.Get("host").As<Napi::Uint8Array>().Data();
      std::memcpy(launch.arguments.emplace_back(sizeof address).data(), &address, sizeof address);
      return;
    }
    const BufferArgument target{launch.arguments.size(), &buffer(pointer.Get("buffer")),
                                to_count(pointer.Get("offset"))};
    const uint64_t address = target.buffer->address() + target.offset;
    launch.buffers.push_back(target);
    std::memcpy(launch.arguments.emplace_back(sizeof address).data(), &address, sizeof address);
  }

  std::vector<Operation> operations(Napi::Value list) const {
    return to_vector(list, [this](Napi::Value value) -> Operation {
      const auto object = value.As<Napi::Object>();
      if (object.Has("from")) {
        const Copy copy{&buffer(object.Get("from")), &buffer(object.Get("to"))};
        if (copy.from->bytes() != copy.to->bytes()) throw std::out_of_range("The buffers differ in size.");
        return copy;
      }
      Launch launch{module(object.Get("module")).kernel(to_text(object.Get("entry"))),
                    {},
                    {},
                    0,
                    {},
                    {},
                    Launch::HostCall};
      if (object.Has("grid")) {
        launch.grid = to_dim3(object.Get("grid"));
        launch.block = to_dim3(object.Get("block"));
        launch.sharedBytes = to_unsigned(object.Get("sharedBytes"));
        launch.kind = object.Get("isCooperative").ToBoolean() ? Launch::Cooperative : Launch::Plain;
        if (object.Get("cluster").IsArray()) launch.cluster = to_dim3(object.Get("cluster"));
      }
      const auto arguments = object.Get("arguments").As<Napi::Array>();
      for (uint32_t rank = 0; rank < arguments.Length(); ++rank) addArgument(launch, arguments.Get(rank));
      return launch;
    });
  }

  std::unique_ptr<Device> device_;
  std::map<unsigned, std::unique_ptr<Module>> modules_;
  std::map<unsigned, std::unique_ptr<Buffer>> buffers_;
  unsigned nextHandle_ = 1;
};

}  // namespace

void export_devices(Napi::Env env, Napi::Object exports) {
  exports["surveyGpus"] = Napi::Function::New(env, survey);
  exports["surveyOpencl"] = Napi::Function::New(env, survey_opencl_devices);
  exports["Device"] = DeviceBinding::define(env);
}

}  // namespace glider

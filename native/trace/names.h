#pragma once

#include <cxxabi.h>

#include <cstdlib>
#include <memory>
#include <string>

namespace glider_trace {

inline std::string demangle(const char* symbol) {
  if (!symbol) return "";
  const std::unique_ptr<char, void (*)(void*)> name(abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr),
                                                    std::free);
  // A C name such as "f" would come out as the type "float".
  return name && symbol[0] == '_' && symbol[1] == 'Z' ? name.get() : symbol;
}

}  // namespace glider_trace

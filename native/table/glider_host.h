// The part of the table that calls host functions. It follows the user's file, so that it can see whether
// that has cuBLAS.
#pragma once

#include <stdio.h>

#include <exception>

namespace glider_table {

template <class Pointer>
struct Overload;
template <class... Parameters>
struct Overload<void (*)(Parameters...)> {
  template <class Result>
  static constexpr auto of(Result (*function)(Parameters...)) -> Result (*)(Parameters...) {
    return function;
  }
};

template <class Parameter>
struct Argument {
  static Parameter& at(void* bytes) { return *static_cast<Parameter*>(bytes); }
};
template <class Parameter>
struct Argument<Parameter&> : Argument<Parameter> {};

#ifdef CUBLAS_API_H_
// A template, so that only a function which takes a handle needs the library.
template <class Context>
struct CublasHandle {
  static Context* at(void*) {
    static Context* handle = nullptr;
    if (!handle) cublasCreate(&handle);
    return handle;
  }
};
template <>
struct Argument<cublasHandle_t> : CublasHandle<cublasContext> {};
#endif

template <class Result, class... Parameters, int... Indices>
void call_with(Result (*function)(Parameters...), void** arguments, Sequence<Indices...>) {
  (void)function(Argument<Parameters>::at(arguments[Indices])...);
}

// Null if all went well. Else the kind of the fault, a space, and what happened.
template <class Result, class... Parameters>
const char* call_on_host(Result (*function)(Parameters...), void** arguments) {
  static char words[400];
  try {
    call_with(function, arguments, CountUp<sizeof...(Parameters)>());
  } catch (const std::exception& error) {
    return snprintf(words, sizeof words, "exit The function threw an exception: %s", error.what()), words;
  } catch (...) {
    return "exit The function threw an exception.";
  }
  const cudaError_t error = cudaGetLastError();
  if (error == cudaSuccess) return nullptr;
  snprintf(words, sizeof words,
           "cuda A launch or a call of CUDA's in the function failed: %s. Check finds its line.",
           cudaGetErrorString(error));
  return words;
}

}  // namespace glider_table

#define GLIDER_TABLE_FUNCTION(row, Pointer, ...)                                                        \
  using Pointer = decltype(__VA_ARGS__);                                                                \
  extern "C" {                                                                                          \
  GLIDER_TABLE_ROW const char* glider_entry_##row(void** glider_arguments) {                            \
    return glider_table::call_on_host(__VA_ARGS__, glider_arguments);                                   \
  }                                                                                                     \
  GLIDER_TABLE_ROW glider_table::Signature glider_row_##row = glider_table::Kernel<Pointer>::signature; \
  }

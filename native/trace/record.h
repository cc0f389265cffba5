// The trace of a whole program: one JSON object a line, appended to the file that GLIDER_TRACE names.
// extension/runner/processes/trace.ts reads it.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

namespace glider_trace {

inline std::FILE* file() {
  static std::FILE* const opened = [] {
    const char* path = std::getenv("GLIDER_TRACE");
    return path ? std::fopen(path, "ab") : nullptr;
  }();
  return opened;
}

inline bool enabled() { return file() != nullptr; }

// Writes through at once, so that a crash loses nothing.
inline void write_lines(const std::string& lines) {
  if (!enabled()) return;
  std::fwrite(lines.data(), 1, lines.size(), file());
  std::fflush(file());
}

class Record {
 public:
  explicit Record(const char* type) : json_(std::string("{\"type\":\"") + type + '"') {}

  Record& text(const char* name, const std::string& value) {
    key(name) += '"';
    for (const char c : value) {
      if (c == '"' || c == '\\') json_ += '\\';
      json_ += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
    }
    json_ += '"';
    return *this;
  }

  Record& number(const char* name, uint64_t value) {
    key(name) += std::to_string(value);
    return *this;
  }

  Record& numbers(const char* name, const std::vector<uint64_t>& values) {
    key(name) += '[';
    for (size_t at = 0; at < values.size(); ++at) json_ += (at ? "," : "") + std::to_string(values[at]);
    json_ += ']';
    return *this;
  }

  // Clocks count from long ago, and JavaScript's numbers are exact only up to 2^53: keep the low 52 bits.
  Record& span(uint64_t startNs, uint64_t endNs, uint64_t stream) {
    return number("startNs", startNs % (uint64_t{1} << 52))
        .number("durationNs", endNs - startNs)
        .number("stream", stream);
  }

  // A capture numbers its kernel's launches from 1.
  Record& counted(uint64_t launch) { return launch == 0 ? *this : number("launch", launch); }

  std::string line() const { return json_ + "}\n"; }
  void write() const { write_lines(line()); }

 private:
  std::string& key(const char* name) { return json_.append(",\"").append(name).append("\":"); }

  std::string json_;
};

}  // namespace glider_trace

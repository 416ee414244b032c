#include "system/log.h"

#include <chrono>
#include <thread>

#include "absl/strings/str_format.h"
#include "spdlog/async.h"
#include "spdlog/sinks/stdout_color_sinks.h"
#include "spdlog/spdlog.h"

namespace throng::server {
namespace {

// Lines that stderr has not taken. Past this the oldest are dropped, and no caller ever waits.
constexpr size_t kBacklog = 8192;

struct Log {
  std::shared_ptr<spdlog::details::thread_pool> writer =
      std::make_shared<spdlog::details::thread_pool>(kBacklog, 1);
  std::shared_ptr<spdlog::logger> logger = std::make_shared<spdlog::async_logger>(
      "throng", std::make_shared<spdlog::sinks::stderr_color_sink_mt>(), writer,
      spdlog::async_overflow_policy::overrun_oldest);
  bool json = false;
};

// Never destroyed, since that would wait for a stderr that may be blocked.
Log& TheLog() {
  static auto* const log = new Log;
  return *log;
}

spdlog::logger& Logger() { return *TheLog().logger; }

// A line stays one line, and in JSON one string, whatever is in a path or a library's message.
void Write(spdlog::level::level_enum level, const std::string& message) {
  const bool json = TheLog().json;
  std::string safe;
  for (const char c : message) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte < ' ' || byte == 0x7F || (json && (byte > 0x7F || c == '"' || c == '\\'))) {
      safe += c == '"' || c == '\\' ? std::string{'\\', c} : absl::StrFormat("\\u%04x", byte);
    } else {
      safe += c;
    }
  }
  Logger().log(level, safe);
}

}  // namespace

void LogInfo(const std::string& message) { Write(spdlog::level::info, message); }
void LogWarning(const std::string& message) { Write(spdlog::level::warn, message); }
void LogError(const std::string& message) { Write(spdlog::level::err, message); }

void FlushLog() {
  // The writer takes a line off the queue before it writes it, so one more must follow the last.
  Logger().flush();
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(1);
  while (TheLog().writer->queue_size() > 0 && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

void SetLogLevel(const std::string& level) { Logger().set_level(spdlog::level::from_str(level)); }

void SetLogFormat(const std::string& format) {
  TheLog().json = format == "json";
  if (!TheLog().json) return;
  Logger().set_pattern(R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l","message":"%v"})",
                       spdlog::pattern_time_type::utc);
}

}  // namespace throng::server

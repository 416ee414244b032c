#include "host/log.h"

#include <chrono>
#include <thread>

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
};

// Never destroyed, since that would wait for a stderr that may be blocked.
Log& TheLog() {
  static auto* const log = new Log;
  return *log;
}

spdlog::logger& Logger() { return *TheLog().logger; }

}  // namespace

void LogInfo(const std::string& message) { Logger().info(message); }
void LogWarning(const std::string& message) { Logger().warn(message); }
void FlushLog() {
  // The writer takes a line off the queue before it writes it, so one more must follow the last.
  Logger().flush();
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(1);
  while (TheLog().writer->queue_size() > 0 && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

void SetLogLevel(const std::string& level) { Logger().set_level(spdlog::level::from_str(level)); }

}  // namespace throng::server

#include "host/log.h"

#include "spdlog/sinks/stdout_color_sinks.h"
#include "spdlog/spdlog.h"

namespace throng::server {
namespace {

spdlog::logger& Logger() {
  static const std::shared_ptr<spdlog::logger> logger = spdlog::stderr_color_mt("throng");
  return *logger;
}

}  // namespace

void LogInfo(const std::string& message) { Logger().info(message); }
void LogWarning(const std::string& message) { Logger().warn(message); }
void SetLogLevel(const std::string& level) { Logger().set_level(spdlog::level::from_str(level)); }

}  // namespace throng::server

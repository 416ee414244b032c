#pragma once

#include <string>

namespace throng::server {

// To stderr, through spdlog, whose headers take longer to compile than any file here. Pass text
// from clients through proto::Quoted first.
void LogInfo(const std::string& message);
void LogWarning(const std::string& message);
void LogError(const std::string& message);

// Logging never blocks, so call this before exiting. It gives stderr a second to take what is left.
void FlushLog();

// Call these before anything is logged. The level is one of "info", "warning", "error" and "off",
// and the format "text" or "json".
void SetLogLevel(const std::string& level);
void SetLogFormat(const std::string& format);

}  // namespace throng::server

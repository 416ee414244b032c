#pragma once

#include <string>

namespace throng::server {

// To stderr, through spdlog, whose headers take longer to compile than any file here. Pass text
// from clients through proto::Quoted first.
void LogInfo(const std::string& message);
void LogWarning(const std::string& message);

// Logging never blocks, so call this before exiting. It gives stderr a second to take what is left.
void FlushLog();

// One of "info", "warning" and "off".
void SetLogLevel(const std::string& level);

}  // namespace throng::server

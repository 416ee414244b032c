#pragma once

#include <string>

namespace throng::server {

// To stderr, through spdlog, whose headers take longer to compile than any file here. Pass text
// from clients through proto::Quoted first.
void LogInfo(const std::string& message);
void LogWarning(const std::string& message);

// One of "info", "warning" and "off".
void SetLogLevel(const std::string& level);

}  // namespace throng::server

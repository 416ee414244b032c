#pragma once

#include <string>

#include "throng/client/client.h"

namespace throng::client {

// Takes agents from `world` on `source` to the world that `depart` names on `destination`, which
// may be the same client. If the destination cannot take them, they return, and the error says why.
// After any other error, or a crash of the caller, FinishDepartures completes what was begun.
absl::Status Travel(const Client& source, const std::string& world, const v1::Depart& depart,
                    const Client& destination);

// Takes an open departure of `world` to its end, and fails as Travel does. Any number of callers
// may do so at once.
absl::Status FinishDeparture(const Client& source, const std::string& world,
                             const v1::Departure& departure, const Client& destination);

// Does that for all whose Departure.server is `server`, and returns the first error.
absl::Status FinishDepartures(const Client& source, const std::string& world,
                              const Client& destination, const std::string& server = "");

}  // namespace throng::client

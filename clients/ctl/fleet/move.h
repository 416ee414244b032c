#pragma once

#include <chrono>
#include <string>

#include "throng/client/client.h"

namespace throng::ctl {

// Takes a world from one server to another, from wherever an earlier try got to. For `linger` after
// the world has gone on, the source still tells its clients to try again, while proxies learn of
// it.
absl::Status MoveWorld(const client::Client& source, const client::Client& destination,
                       const std::string& world, std::chrono::milliseconds linger);

// Lets the world go on where it was. Only a move that has not committed can be cancelled.
absl::Status CancelMove(const client::Client& source, const client::Client& destination,
                        const std::string& world);

// Frees the name on the source of a committed move, whose world has since left the destination.
absl::Status ForgetMove(const client::Client& source, const client::Client& destination,
                        const std::string& world);

// Starts the destination's copy when the source is lost for good.
absl::Status ForceStart(const client::Client& source, const client::Client& destination,
                        const std::string& world);

}  // namespace throng::ctl

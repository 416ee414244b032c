#include "access/roster.h"

#include "absl/strings/str_format.h"
#include "throng/proto/errors.h"

namespace throng::server {
namespace {

// With the largest chunk, a message stays under 1 MiB.
constexpr size_t kMostPresenceBytes = 256 << 10;
constexpr size_t kLongestReason = 256;
constexpr double kLongestBanSeconds = 86'400;

void Wake(const std::vector<std::weak_ptr<Roster::Stream>>& readers) {
  for (const auto& weak : readers) {
    if (const auto reader = weak.lock()) reader->OnPresence();
  }
}

absl::StatusOr<std::string> PlayerOf(const v1::Kick& kick) {
  if (!kick.subject().empty())
    return Principal({.role = proto::Role::kPlayer, .subject = kick.subject()}).identity();
  if (kick.player().empty() || kick.player().size() > kLongestReason)
    return absl::InvalidArgumentError("a kick needs a subject, or a player from a PresenceChange");
  return kick.player();
}

}  // namespace

std::vector<std::weak_ptr<Roster::Stream>> Roster::World::Tell(const Change& change) {
  std::vector<std::weak_ptr<Stream>> asleep;
  for (auto& [address, reader] : readers) {
    if (reader.unread.empty()) asleep.push_back(reader.stream);
    reader.unread.push_back(change);
    if (reader.unread.size() > players.size() + kMostChanges) StartOver(reader);
  }
  return asleep;
}

void Roster::World::StartOver(Reader& reader) const {
  reader.reset = true;
  reader.unread.clear();
  for (const auto& [identity, player] : players) reader.unread.push_back(player.arrival);
}

absl::Status Roster::CheckNotBanned(const std::string& world, const Principal& principal) const {
  if (!principal.is_player()) return absl::OkStatus();
  const MutexLock lock(mutex_);
  return BanLocked(world, principal.identity());
}

absl::Status Roster::BanLocked(const std::string& world, const std::string& player) const {
  const auto ban = bans_.find(std::pair(world, player));
  return ban != bans_.end() && clock_.Now() < ban->second.until ? ban->second.refusal
                                                                : absl::OkStatus();
}

absl::Status Roster::Enter(const std::string& world, const Principal& player,
                           const std::shared_ptr<Stream>& stream) {
  MutexLock lock(mutex_);
  // A kick may have come since the gate asked.
  THRONG_RETURN_IF_ERROR(BanLocked(world, player.identity()));
  World& entered = worlds_[world];
  Player& entry = entered.players[player.identity()];
  entry.streams.emplace(stream.get(), stream);
  if (entry.arrival != nullptr) return absl::OkStatus();
  v1::PresenceChange arrival;
  arrival.set_player(player.identity());
  arrival.set_subject(player.claims().subject);
  for (const auto [first, last] : player.claims().agents) {
    arrival.add_agent_ranges(first);
    arrival.add_agent_ranges(last);
  }
  arrival.set_present(true);
  entry.arrival = std::make_shared<const v1::PresenceChange>(std::move(arrival));
  const auto readers = entered.Tell(entry.arrival);
  lock.Unlock();
  Wake(readers);
  return absl::OkStatus();
}

void Roster::Leave(const std::string& world, const Principal& player, const Stream& stream,
                   const absl::Status& reason) {
  MutexLock lock(mutex_);
  World& left = worlds_.at(world);
  Player& entry = left.players.at(player.identity());
  entry.streams.erase(&stream);
  if (!entry.streams.empty()) return;
  v1::PresenceChange departure = *entry.arrival;
  departure.set_present(false);
  departure.set_reason(std::string(reason.message()));
  left.players.erase(player.identity());
  const auto readers = left.Tell(std::make_shared<const v1::PresenceChange>(std::move(departure)));
  ForgetIfEmpty(world);
  lock.Unlock();
  Wake(readers);
}

absl::StatusOr<v1::KickResult> Roster::Kick(const std::string& world, const v1::Kick& kick) {
  const absl::StatusOr<std::string> player = PlayerOf(kick);
  THRONG_RETURN_IF_ERROR(player.status());
  if (kick.reason().size() > kLongestReason) {
    return absl::InvalidArgumentError(absl::StrFormat("reason has %d bytes, but may have up to %d",
                                                      kick.reason().size(), kLongestReason));
  }
  if (!(kick.ban_seconds() >= 0 && kick.ban_seconds() <= kLongestBanSeconds)) {
    return absl::InvalidArgumentError(absl::StrFormat("ban_seconds is %g, but must be from 0 to %g",
                                                      kick.ban_seconds(), kLongestBanSeconds));
  }
  const absl::Status refusal = absl::PermissionDeniedError(
      absl::StrCat("the player was kicked", kick.reason().empty() ? "" : ": ", kick.reason()));
  const Time now = clock_.Now();

  MutexLock lock(mutex_);
  if (bans_.size() >= std::min(next_sweep_, kMostBans)) {
    absl::erase_if(bans_, [&](const auto& ban) { return ban.second.until <= now; });
    next_sweep_ = 2 * bans_.size() + 16;
  }
  bans_.erase(std::pair(world, *player));
  if (kick.ban_seconds() > 0) {
    if (bans_.size() == kMostBans)
      return absl::ResourceExhaustedError(absl::StrCat("there are ", kMostBans, " bans already"));
    const std::chrono::duration<double> length(kick.ban_seconds());
    bans_[{world, *player}] = {now + std::chrono::round<Duration>(length), refusal};
  }
  Streams streams;
  if (const auto found = worlds_.find(world);
      found != worlds_.end() && found->second.players.contains(*player)) {
    streams = found->second.players.at(*player).streams;
  }
  lock.Unlock();

  for (const auto& [address, weak] : streams) {
    if (const auto stream = weak.lock()) stream->Expel(refusal);
  }
  v1::KickResult result;
  result.set_streams(streams.size());
  return result;
}

void Roster::Listen(const std::string& world, const std::shared_ptr<Stream>& reader) {
  const MutexLock lock(mutex_);
  World& heard = worlds_[world];
  heard.StartOver(heard.readers[reader.get()] = {reader});
}

void Roster::StopListening(const std::string& world, const Stream& reader) {
  const MutexLock lock(mutex_);
  worlds_.at(world).readers.erase(&reader);
  ForgetIfEmpty(world);
}

std::optional<v1::Presence> Roster::Take(const std::string& world, const Stream& reader) {
  const MutexLock lock(mutex_);
  Reader& entry = worlds_.at(world).readers.at(&reader);
  if (!entry.reset && entry.unread.empty()) return std::nullopt;
  v1::Presence presence;
  presence.set_reset(std::exchange(entry.reset, false));
  for (size_t bytes = 0; !entry.unread.empty() && bytes < kMostPresenceBytes;
       entry.unread.pop_front()) {
    bytes += (*presence.add_changes() = *entry.unread.front()).ByteSizeLong();
  }
  presence.set_more(!entry.unread.empty());
  return presence;
}

void Roster::ForgetIfEmpty(const std::string& world) {
  const World& entry = worlds_.at(world);
  if (entry.players.empty() && entry.readers.empty()) worlds_.erase(world);
}

}  // namespace throng::server

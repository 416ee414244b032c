#include <cstring>
#include <fstream>
#include <sstream>

#include "support/chaos.h"
#include "support/testing.h"

#define XXH_INLINE_ALL
#include "xxhash.h"

namespace throng::testing {
namespace {

constexpr size_t kPreamble = 16;

std::string Resealed(std::string bytes) {
  const uint64_t checksum = XXH3_64bits(bytes.data(), bytes.size() - 8);
  std::memcpy(&bytes[bytes.size() - 8], &checksum, 8);
  return bytes;
}

std::vector<std::string> SectionsOf(const State& state) {
  const std::string bytes = state.Snapshot();
  std::vector<std::string> names;
  for (size_t at = kPreamble; at < bytes.size() - 8;) {
    at += names.emplace_back(&bytes[at]).size() + 1;
    uint64_t size = 0;
    std::memcpy(&size, &bytes[at], 8);
    at += 8 + size;
  }
  return names;
}

// A snapshot with these sections and no others.
std::string Made(const std::vector<std::pair<std::string, std::string>>& sections) {
  std::string bytes = After(0, Scene()).Snapshot().substr(0, kPreamble);
  for (const auto& [name, content] : sections) {
    const uint64_t size = content.size();
    bytes.append(name.c_str(), name.size() + 1).append(reinterpret_cast<const char*>(&size), 8) +=
        content;
  }
  return Resealed(bytes.append(8, '\0'));
}

std::string SmallSnapshot() { return After(3, Chaos(1, 12).scene()).Snapshot(); }

TEST(Snapshot, ThatIsCutShortOrChangedIsRefused) {
  const std::string whole = SmallSnapshot();
  for (size_t size = 8; size < whole.size(); size += 7) {
    EXPECT_THAT(Simulation::Restore(whole.substr(0, size)), FailsWith(Code::kDataLoss, "damaged"));
  }
  std::string changed = whole;
  changed[200] ^= 1;
  EXPECT_THAT(Simulation::Restore(changed), FailsWith(Code::kDataLoss, "checksum"));
  EXPECT_THAT(Simulation::Restore("{}"),
              FailsWith(Code::kInvalidArgument, "not a Throng snapshot"));
}

TEST(Snapshot, OfANewerFormatIsRefusedByNumber) {
  std::string newer = SmallSnapshot();
  newer[8] = 99;
  EXPECT_THAT(Simulation::Restore(newer), FailsWith(Code::kFailedPrecondition, "format 99"));
}

void ExpectEachCraftedByteToBeRefusedOrStep(const std::string& whole) {
  int refused = 0;
  for (size_t at = 16; at < whole.size() - 8; ++at) {
    std::string crafted = whole;
    crafted[at] = at % 2 == 0 ? '\xFF' : '\x7E';
    absl::StatusOr<Simulation> simulation = Simulation::Restore(Resealed(crafted), {.threads = 1});
    refused += !simulation.ok();
    if (simulation.ok()) {
      EXPECT_OK(Simulation::Restore(Advance(*simulation, 2).Snapshot())) << "byte " << at;
    }
  }
  EXPECT_GT(refused, 100);
}

TEST(Snapshot, ThatIsCraftedIsRefusedOrSteps) {
  ExpectEachCraftedByteToBeRefusedOrStep(SmallSnapshot());
}

TEST(Snapshot, OfFormat1ThatIsCraftedIsRefusedOrSteps) {
  std::ostringstream file;
  file << std::ifstream(THRONG_SOURCE_DIR "/tests/server/golden/release_1/world.state",
                        std::ios::binary)
              .rdbuf();
  ASSERT_OK(Simulation::Restore(file.str()));
  ExpectEachCraftedByteToBeRefusedOrStep(file.str());
}

TEST(Snapshot, RespectsACeiling) {
  EXPECT_THAT(Simulation::Restore(SmallSnapshot(), {}, Limits{.max_agents = 5}),
              FailsWith(Code::kResourceExhausted, "max_agents is 5"));
  EXPECT_EQ(Simulation::Restore(SmallSnapshot(), {}, Limits{.max_agents = 50})
                ->state()
                .limits()
                .max_agents,
            50);
}

TEST(Snapshot, HasASectionOnlyForWhatIsUsed) {
  const std::vector<std::string> plain = SectionsOf(After(0, Scene().Add(Idler(1))));
  EXPECT_THAT(
      plain,
      ElementsAre("agents", "agents.contact.moved_position", "agents.contact.placed", "agents.id",
                  "agents.position", "agents.radius", "limits.max_agents", "limits.max_flockmates",
                  "limits.max_obstacles", "limits.max_route_bytes", "limits.route_work"));
  std::vector<std::string> added;
  const Scene scene =
      Scene{.settings = {.solver_iterations = 3}}.Add(With(Idler(1), &Agent::mass, 2));
  std::ranges::set_difference(SectionsOf(After(0, scene)), plain, std::back_inserter(added));
  EXPECT_THAT(added, ElementsAre("agents.mass", "settings.solver_iterations"));
}

using namespace std::string_literals;

const std::pair kLeastLimits("limits.route_work"s, "\0\xE8\x07"s);

// Stored files leave these out, so to change one would change what they mean.
TEST(Snapshot, WithoutASectionHasTheDefaultsOfTheFirstRelease) {
  const State state = Simulation::Restore(Made({kLeastLimits})).value().state();
  EXPECT_EQ(state.limits().route_work, 1000);
  EXPECT_EQ(
      state.settings(),
      (Settings{std::nullopt, std::nullopt, 8, 512,  1.1F, 10,   0.2F, 0.7F, 0.95F, 0.95F, 0.25F, 2,
                128,          0.75F,        6, 0.3F, 0.1F, 1.2F, 2,    4}));
}

TEST(Snapshot, WithASectionThatIsUnknownOrTooLongIsRefusedByName) {
  EXPECT_THAT(
      Simulation::Restore(Made({kLeastLimits, {"agents.wings", "\0\1"s}})),
      FailsWith(Code::kDataLoss, "\"agents.wings\" cannot be read, unless by a later release"));
  EXPECT_THAT(Simulation::Restore(Made({kLeastLimits, {"tick", "\0\1\0\1"s}})),
              FailsWith(Code::kDataLoss, "\"tick\""));
  EXPECT_THAT(Simulation::Restore(Made({kLeastLimits, {"events", "\0\xFF\xFF\xFF\xFF\x0F"s}})),
              FailsWith(Code::kDataLoss, "\"events\""));
}

}  // namespace
}  // namespace throng::testing

#include <cfenv>
#include <filesystem>
#include <fstream>
#include <regex>

#if defined(__x86_64__)
#include <pmmintrin.h>
#endif

#include "support/chaos.h"
#include "support/internals.h"
#include "support/motion_scenes.h"
#include "support/testing.h"
#include "support/trials.h"
#include "world/validator.h"

namespace throng::testing {
namespace {

constexpr int kAgents = 4500;  // Three blocks of the sort.
constexpr int kTicks = 30;

struct Variation {
  Options options{.threads = 1};
  int batch = 128;
  bool shuffled = false;
  bool observed = false;  // Its state is taken between the commands and the step.
  bool restored = false;  // There too, it is replaced by its snapshot.
};

std::vector<uint64_t> Hashes(int seed, const Variation& variation) {
  Chaos chaos(seed, kAgents, seed % 2 == 0 ? 100 : 1);
  Scene scene = chaos.scene();
  scene.settings.inner_loop_batch_count = variation.batch;
  scene.settings.maximum_candidate_checks = seed % 2 == 0 ? 24 : 512;
  scene.settings.solver_iterations = 1 + seed;
  if (variation.shuffled) {
    Random(1).Shuffle(scene.agents);
    Random(2).Shuffle(scene.obstacles);
  }
  Simulation simulation = scene.Build(variation.options);
  std::vector<uint64_t> hashes;
  for (int tick = 0; tick < kTicks; ++tick) {
    chaos.Meddle(simulation);
    if (variation.observed) simulation.state();
    if (variation.restored) simulation = Simulation::Restore(simulation.state().Snapshot()).value();
    const State state = Advance(simulation);
    EXPECT_OK(internal::CheckInvariants(WorldOf(state))) << "tick " << tick;
    hashes.push_back(state.Hash());
  }
  return hashes;
}

class Determinism : public ::testing::TestWithParam<int> {
 protected:
  void ExpectSame(const Variation& variation) {
    EXPECT_EQ(Hashes(GetParam(), variation), reference_);
  }

 private:
  const std::vector<uint64_t> reference_ = Hashes(GetParam(), {});
};

TEST_P(Determinism, EveryInstructionSetGivesTheSameBits) {
  ASSERT_EQ(SimdTargets().back(), "scalar");
  for (const std::string& simd : SimdTargets()) {
    SCOPED_TRACE(simd);
    ExpectSame({.options = {.threads = 1, .simd = simd}});
  }
}

TEST_P(Determinism, ThreadsAndBatchSizeChangeNothing) {
  ExpectSame({.options = {.threads = 2}, .batch = 1});
  ExpectSame({.options = {.threads = 7}, .batch = 37});
}

TEST_P(Determinism, TheOrderOfSpawnsChangesNothing) { ExpectSame({.shuffled = true}); }

TEST_P(Determinism, LookingChangesNothing) {
  ExpectSame({.options = {.threads = 1, .diagnostics = true}, .observed = true});
}

TEST_P(Determinism, ASnapshotAtAnyMomentContinuesExactly) { ExpectSame({.restored = true}); }

INSTANTIATE_TEST_SUITE_P(Seeds, Determinism, ::testing::Range(1, 4));

// Long enough for agents to queue, rest, be displaced, cut corners and get stuck.
TEST(Arrivals, AreTheSameAtEveryWidthAndAcrossSnapshots) {
  Scene scene = Door(7, 1.6F, 1);
  for (Agent& agent : scene.agents) std::get<Destination>(agent.intent).position = {7, 3};
  Simulation reference = scene.Build();
  Simulation other = scene.Build();
  const std::vector<std::string> targets = SimdTargets();
  for (size_t tick = 0; tick < 1200; ++tick) {
    other = Simulation::Restore(other.state().Snapshot(),
                                {.threads = 1, .simd = targets[tick % targets.size()]})
                .value();
    ASSERT_EQ(Advance(other).Hash(), Advance(reference).Hash()) << "tick " << tick;
  }
  EXPECT_EQ(reference.state().Find(1)->status(), AgentStatus::kArrived);
}

TEST(LongReads, GiveWayOftenAndStillShowTheirOwnTick) {
  Simulation simulation = Plaza(2000).Build();
  const State state = Advance(simulation);
  const std::string snapshot = state.Snapshot();
  const uint64_t hash = state.Hash();
  size_t calls = 0;
  const GiveWay step = [&] {
    ++calls;
    Advance(simulation);
  };
  EXPECT_TRUE(state.Snapshot(step) == snapshot);
  EXPECT_GE(std::exchange(calls, 0), snapshot.size() / 20'000);
  EXPECT_EQ(state.Hash(step), hash);
  EXPECT_GE(calls, snapshot.size() / 20'000);
}

// If these change, so must kSimulationVersion.
TEST(GoldenHashes, AreThoseOfThisSimulationVersion) {
  std::vector<uint64_t> hashes;
  for (Trial& trial : Trials()) {
    Play(trial, {.threads = 1}, [&](Simulation& simulation, int tick) {
      if (tick == trial.ticks) hashes.push_back(simulation.state().Hash());
    });
  }
  EXPECT_EQ(kSimulationVersion, 2);
  EXPECT_THAT(hashes,
              ElementsAre(12029820806976654670U, 1043727567489848502U, 126464978371961900U,
                          1378525637503264U, 26006224475367291U, 7445582022752467916U,
                          4298312422120206583U, 13971748224430609027U, 6475747586919721387U));
}

TEST(FloatMode, OfTheCallerChangesNothing) {
  const Scene scene = Chaos(1, kAgents).scene();
  const auto play = [&](int threads) {
    Simulation simulation = scene.Build({.threads = threads});
    const std::vector<AgentId> ids = {1, 2, 3, 4, 5, 6, 7};
    const Formation wedge{.shape = Formation::Shape::kWedge};
    const Vec2 place = simulation.Arrange(ids, {3.3F, 7.1F}, wedge).value().back();
    simulation.Teleport(1, place, false).IgnoreError();
    simulation = Simulation::Restore(Advance(simulation, 3).Snapshot()).value();
    return Advance(simulation, 3).Hash();
  };
  const uint64_t expected = play(1);
  std::fesetround(FE_UPWARD);
  const uint64_t hash = play(2);
  const volatile float divisor = 25;
  const volatile float rounded_up = 1 / divisor;
  const int mode = std::fegetround();
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(hash, expected);
  EXPECT_EQ(mode, FE_UPWARD);
  EXPECT_GT(rounded_up, 0.04F);
}

// While it lives, its thread takes denormals as zero, as game engines often have theirs do.
class FlushToZero {
 public:
  FlushToZero() {
    std::fegetenv(&saved_);
#if defined(__x86_64__)
    _mm_setcsr(_mm_getcsr() | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
#else
    std::fenv_t flushing = saved_;
    flushing.__fpcr |= 1 << 24;  // AArch64's FZ bit.
    std::fesetenv(&flushing);
#endif
  }
  ~FlushToZero() { std::fesetenv(&saved_); }

  static bool IsOn() {
    const volatile float least = std::numeric_limits<float>::min();
    const volatile float half = least / 2;
    return half == 0;
  }

 private:
  std::fenv_t saved_;
};

TEST(FloatMode, ThatFlushesDenormalsChangesNothing) {
  constexpr float kDenormal = 1e-40F;
  Scene scene = Chaos(1, kAgents).scene();
  scene.Add(Walker({900, kDenormal}, {1, 30 * kDenormal}));
  const auto play = [&](int threads) {
    Simulation simulation = scene.Build({.threads = threads});
    simulation =
        Simulation::Restore(Advance(simulation, 3).Snapshot(), {.threads = threads}).value();
    return Advance(simulation, 3);
  };
  const State expected = play(1);
  ASSERT_EQ(std::fpclassify(PositionOf(expected, scene.agents.back().id).y), FP_SUBNORMAL);
  ASSERT_FALSE(FlushToZero::IsOn());
  const uint64_t hash = expected.Hash();
  const FlushToZero mode;
  EXPECT_EQ(play(1).Hash(), hash);
  EXPECT_EQ(play(2).Hash(), hash);
  EXPECT_TRUE(FlushToZero::IsOn());
}

// The kernels do less for a crowd that is all alike, and a stranger ends that.
TEST(Locality, AFarStrangerOfAnotherKindChangesNobodysStep) {
  const auto play = [](const std::optional<Agent>& stranger) {
    Scene scene = City(1500);
    if (stranger) scene.Add(*stranger);
    Simulation simulation = scene.Build();
    const State state = Advance(simulation, 60);
    std::vector<Vec2> positions;
    for (AgentId id = 1; id <= 1500; ++id) positions.push_back(PositionOf(state, id));
    return positions;
  };
  const std::vector<Vec2> alone = play(std::nullopt);
  const Agent far{.id = 5000, .position = {900, 900}, .radius = kRadius};
  for (const Agent& stranger :
       {With(far, &Agent::radius, 0.3F), With(far, &Agent::mass, 100),
        With(far, &Agent::direct_control, true), With(far, &Agent::avoidance_priority, 3),
        With(far, &Agent::collision_mask, 2), With(far, &Agent::maximum_correction_speed, 1),
        With(far, &Agent::team, 1)}) {
    EXPECT_TRUE(play(stranger) == alone);
  }
}

// Its columns are long enough for several threads to share the copy that a command causes.
TEST(Threads, ChangeNothingInALargeWorldUnderCommands) {
  constexpr AgentId kCrowd = 40'000;
  const Scene plaza = Plaza(kCrowd);
  const auto play = [&](int threads) {
    Simulation simulation = plaza.Build({.threads = threads});
    Random random(1);
    for (AgentId tick = 0; tick < 4; ++tick) {
      const State before = simulation.state();
      const uint64_t hash = before.Hash();
      for (AgentId id = 1 + tick; id <= kCrowd; id += 1000) {
        EXPECT_OK(simulation.Despawn(id));
        EXPECT_OK(simulation.Steer(id + 500, random.Direction()));
        if (tick == 0) continue;
        EXPECT_OK(
            simulation.Spawn({.id = id - 1, .position = random.Within(100), .radius = kRadius}));
      }
      const State after = Advance(simulation);
      EXPECT_EQ(before.Hash(), hash);
      for (AgentId id = 1; id <= kCrowd; ++id) {
        const std::optional<AgentView> agent = after.Find(id);
        EXPECT_EQ(agent ? agent->id() : 0, id % 1000 == 1 + tick ? 0 : id);
      }
    }
    return simulation.state().Hash();
  };
  EXPECT_EQ(play(1), play(3));
}

TEST(Hash, CoversEveryInput) {
  const AgentUpdate updates[] = {{.radius = 0.5F},
                                 {.velocity = Vec2{1, 0}},
                                 {.desired_velocity = Vec2{1, 0}},
                                 {.intent = Destination{{}, 1}},
                                 {.intent = Destination{{}, 1, {{}}}},
                                 {.intent = Follow{2, 1}},
                                 {.mass = 2},
                                 {.avoidance_priority = 1},
                                 {.avoidance_weight = 2},
                                 {.correction_velocity_weight = 2},
                                 {.maximum_correction_speed = 2},
                                 {.layer = 2},
                                 {.collision_mask = 2},
                                 {.contact_event_mask = 2},
                                 {.active = false},
                                 {.immediate_velocity = true},
                                 {.direct_control = true},
                                 {.stable_contact_resolution = true},
                                 {}};
  std::set<uint64_t> hashes;
  for (const AgentUpdate& update : updates) {
    Simulation simulation = Scene().Add(Idler(0)).Build();
    ASSERT_OK(simulation.Update(1, update));
    hashes.insert(simulation.state().Hash());
  }
  hashes.insert(After(0, Scene().Add(Idler(0)).AddPillar({9, 9}, 1)).Hash());
  hashes.insert(After(0, Scene{.settings = {.solver_iterations = 3}}.Add(Idler(0))).Hash());
  EXPECT_EQ(hashes.size(), std::size(updates) + 2);
}

TEST(CoreSource, UsesNothingThatRoundsDifferentlyBetweenMachines) {
  const std::regex banned(
      R"(\b(Neg)?Mul(Add|Sub)\b|Approximate|SumOfLanes|)"
      R"(\b(fmaf?|sinf?|cosf?|tanf?|a(sin|cos|tan2?)f?|exp(2|m1)?f?|log(2|10|1p)?f?|powf?|hypotf?|cbrtf?)\()");
  int files = 0;
  for (const auto& entry :
       std::filesystem::recursive_directory_iterator(THRONG_SOURCE_DIR "/core")) {
    if (!entry.is_regular_file()) continue;
    ++files;
    std::ifstream file(entry.path());
    for (std::string line; std::getline(file, line);) {
      EXPECT_FALSE(std::regex_search(line, banned)) << entry.path() << ": " << line;
    }
  }
  EXPECT_GT(files, 30);
}

}  // namespace
}  // namespace throng::testing

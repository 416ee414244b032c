#include "system/fair_pool.h"

#include <future>
#include <latch>

#include "support/testing.h"

namespace throng::testing {
namespace {

using server::FairPool;

void RunOne(FairPool& pool, const server::Tenant& tenant) {
  std::promise<void> ran;
  pool.Post(tenant, [&] { ran.set_value(); });
  ran.get_future().wait();
}

TEST(FairPool, LongJobsHoldUpNeitherAnotherCallerNorAnotherWorld) {
  std::latch release(1);
  std::atomic<int> done = 0;
  FairPool pool(2, "test");
  const auto block = [&] {
    release.wait();
    ++done;
  };
  for (int i = 0; i < 100; ++i) pool.Post({"busy", "viewer"}, block);
  RunOne(pool, {"busy", "backend"});
  for (int i = 0; i < 100; ++i) pool.Post({"busy", std::to_string(i)}, block);
  RunOne(pool, {"quiet", "viewer"});
  EXPECT_EQ(done, 0);
  release.count_down();
  pool.Stop();
  EXPECT_EQ(done, 200);
}

TEST(FairPool, RefusesOnlyTheCallerWhoHasTooMuchWaiting) {
  std::latch release(1);
  FairPool pool(1, "test");
  absl::Status status;
  for (int i = 0; i < 12 && status.ok(); ++i)
    status = pool.TryPost({"w", "greedy"}, 10, 100, [&] { release.wait(); });
  EXPECT_THAT(status, FailsWith(Code::kResourceExhausted, "10 requests waiting"));
  EXPECT_OK(pool.TryPost({"w", "modest"}, 10, 100, [] {}));
  release.count_down();
}

}  // namespace
}  // namespace throng::testing

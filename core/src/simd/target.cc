#include "simd/target.h"

#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "hwy/targets.h"
#include "throng/options.h"

namespace throng {
namespace {

// A build for one target has tables of one entry.
constexpr bool kOneTarget = (HWY_TARGETS & (HWY_TARGETS - 1)) == 0;

std::string NameOf(int64_t target) { return absl::AsciiStrToLower(hwy::TargetName(target)); }

}  // namespace

std::vector<std::string> SimdTargets() {
  std::vector<std::string> names;
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) names.push_back(NameOf(target));
  return names;
}

absl::StatusOr<internal::SimdTarget> internal::SimdTarget::Named(std::string_view name) {
  const std::string wanted = absl::AsciiStrToLower(std::string(name));
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    if (!wanted.empty() && wanted != NameOf(target)) continue;
    hwy::ChosenTarget chosen;
    chosen.Update(target);
    return SimdTarget{.name = NameOf(target), .index = kOneTarget ? 0 : chosen.GetIndex()};
  }
  return absl::InvalidArgumentError(absl::StrFormat("simd is \"%s\", but this processor has %s",
                                                    absl::CHexEscape(std::string(name)),
                                                    absl::StrJoin(SimdTargets(), ", ")));
}

}  // namespace throng

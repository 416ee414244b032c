#include "import/name_choice.h"

#include <algorithm>

#include "import/refusal.h"
#include "re2/re2.h"

namespace throng::maps {
namespace {

// Regular expressions know the cases of every script's letters.
bool SameButForCase(const std::string& a, const std::string& b) {
  return a == b || RE2::FullMatch(a, RE2(absl::StrCat("(?i)", RE2::QuoteMeta(b)), RE2::Quiet));
}

void AddOnce(std::vector<std::string>& names, const std::string& name) {
  if (std::ranges::find(names, name) == names.end()) names.push_back(name);
}

}  // namespace

bool SoundsSolid(const std::string& name) {
  // "WallsUpper" is walls, but "Wallpaper" and "WallShadows" are not.
  static const RE2 kSolid("(?i:collision|collide|obstacle|walls?(layer|[^a-z]|$))|[Ww]alls[A-Z]");
  return RE2::PartialMatch(name, kSolid);
}

bool NameChoice::Wants(const std::string& name) {
  AddOnce(seen_, name);
  const auto matches = [&](const std::string& wanted) { return SameButForCase(name, wanted); };
  if (std::ranges::none_of(wanted_, matches)) return false;
  std::erase_if(unmet_, matches);
  AddOnce(chosen_, name);
  return true;
}

bool NameChoice::WantsLayer(const std::string& name) {
  if (Wants(name)) return true;
  if (given() || !SoundsSolid(name)) return false;
  AddOnce(chosen_, name);
  return true;
}

void NameChoice::CheckAllFound() const {
  if (unmet_.empty()) return;
  Refuse("%s names %s, but its %s are %s", flag_, Names(unmet_), things_, Names(seen_));
}

void NameChoice::RefuseForLackOfCollisionLayer() const {
  Refuse(
      "it has no layer named like collision, walls or obstacles; say which is solid with %s NAME. "
      "Its %s are %s",
      flag_, things_, Names(seen_));
}

}  // namespace throng::maps

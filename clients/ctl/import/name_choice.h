#pragma once

#include <string>
#include <vector>

namespace throng::maps {

// Such as "Collision", "wall_2" or "OBSTACLES".
bool SoundsSolid(const std::string& name);

// The layers or levels that a flag names. Letter case makes no difference.
class NameChoice {
 public:
  // `flag` is such as "--layer", and `things` such as "layers".
  NameChoice(const std::vector<std::string>& wanted, const char* flag, const char* things)
      : wanted_(wanted), unmet_(wanted), flag_(flag), things_(things) {}

  bool given() const { return !wanted_.empty(); }

  // Call it with every name that the file has.
  bool Wants(const std::string& name);
  // For layers: as Wants, but without the flag it takes those that SoundsSolid.
  bool WantsLayer(const std::string& name);

  // Refuses the file if the flag named something that it does not have.
  void CheckAllFound() const;
  [[noreturn]] void RefuseForLackOfCollisionLayer() const;

  const std::vector<std::string>& chosen() const { return chosen_; }

 private:
  const std::vector<std::string> wanted_;
  std::vector<std::string> unmet_;
  const char* flag_;
  const char* things_;
  std::vector<std::string> seen_;
  std::vector<std::string> chosen_;
};

}  // namespace throng::maps

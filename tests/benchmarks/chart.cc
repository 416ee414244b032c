#include "benchmarks/chart.h"

#include <algorithm>

#include "absl/strings/str_format.h"

namespace throng::testing {
namespace {

// In pixels.
constexpr int kWidth = 760;
constexpr int kMargin = 16;
constexpr int kHeading = 48;
constexpr int kBarsLeft = 160;
constexpr int kLongestBar = 450;
constexpr int kBarPitch = 20;
constexpr int kRacePitch = 54;

std::string Text(int x, int y, const std::string& text, const char* weight = "normal") {
  return absl::StrFormat("<text x=\"%d\" y=\"%d\" font-weight=\"%s\">%s</text>\n", x, y, weight,
                         text);
}

std::string Bar(int top, double share, const char* color, const std::string& label,
                const char* weight) {
  const int length = std::max(static_cast<int>(share * kLongestBar), 1);
  return absl::StrFormat("<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"17\" fill=\"%s\"/>\n",
                         kBarsLeft, top, length, color) +
         Text(kBarsLeft + length + 6, top + 13, label, weight);
}

}  // namespace

std::string DrawChart(std::span<const Race> races) {
  double longest = 0;
  for (const Race& race : races) longest = std::max({longest, race.ours, race.theirs});
  std::string svg = absl::StrFormat(
      "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
      "font-family=\"sans-serif\" font-size=\"13\" fill=\"#1f2328\">\n"
      "<rect width=\"100%%\" height=\"100%%\" rx=\"6\" fill=\"#fff\"/>\n",
      kWidth, kHeading + kRacePitch * races.size());
  svg += Text(kMargin, 28, "Nanoseconds for each agent in a tick, on one thread", "bold");
  int top = kHeading;
  for (const Race& race : races) {
    svg += Text(kMargin, top + 23, race.scene);
    svg +=
        Bar(top, race.ours / longest, "#0969da",
            absl::StrFormat("Throng %.0f, %.0f times as fast", race.ours, race.theirs / race.ours),
            "bold");
    svg += Bar(top + kBarPitch, race.theirs / longest, "#afb8c1",
               absl::StrFormat("%s %.0f", race.peer, race.theirs), "normal");
    top += kRacePitch;
  }
  return svg + "</svg>\n";
}

}  // namespace throng::testing

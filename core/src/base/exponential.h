#pragma once

namespace throng::internal {

// 1 - e^-x for x of 0 or more, to the precision of a float. Maths libraries round differently from
// each other, so this uses only the four operations: it halves x until a short Taylor series is
// exact, and then doubles back with 1 - e^-2x = s * (2 - s).
constexpr float ApproachShare(double x) {
  if (x > 32) return 1;
  int halvings = 0;
  while (x > 1.0 / 64) {
    x /= 2;
    ++halvings;
  }
  double share = x * (1 - x / 2 * (1 - x / 3 * (1 - x / 4 * (1 - x / 5))));
  for (; halvings > 0; --halvings) share *= 2 - share;
  return static_cast<float>(share);
}

}  // namespace throng::internal

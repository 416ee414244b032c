#include <climits>
#include <memory>

#include "import/level.h"
#include "import/refusal.h"
#include "stb_image.h"

namespace throng::maps {

Level ReadPng(std::string_view bytes) {
  const auto* data = reinterpret_cast<const stbi_uc*>(bytes.data());
  const auto size = static_cast<int>(std::min<size_t>(bytes.size(), INT_MAX));
  // The library reads other formats too, and lossy ones would fray the walls.
  if (!bytes.starts_with("\x89PNG")) Refuse("it is not a PNG image; save it as one");
  const auto damaged = [] {
    Refuse("the image is cut short, damaged or too large (%s); %s", Name(stbi_failure_reason()),
           kSaveAgain);
  };
  int width = 0;
  int height = 0;
  if (stbi_info_from_memory(data, size, &width, &height, nullptr) == 0) damaged();
  Grid grid({}, {1, 1}, width, height, "pixels");

  int channels = 0;
  const std::unique_ptr<stbi_uc, void (*)(void*)> pixels(
      stbi_load_from_memory(data, size, &width, &height, &channels, STBI_grey_alpha),
      stbi_image_free);
  if (pixels == nullptr) damaged();
  const stbi_uc* pixel = pixels.get();
  for (int row = 0; row < height; ++row) {
    for (int column = 0; column < width; ++column, pixel += STBI_grey_alpha) {
      // As it looks on white paper.
      const int darkness = (255 - pixel[0]) * pixel[1] / 255;
      if (darkness >= 128) grid.MakeSolid(column, row);
    }
  }
  return Level::Of(std::move(grid), absl::StrFormat("an image of %d by %d pixels", width, height));
}

}  // namespace throng::maps

#include "import/ground/gltf_model.h"

#include <cstring>
#include <limits>

#include "absl/strings/ascii.h"
#include "import/document.h"
#include "throng/proto/files.h"

namespace throng::maps {
namespace {

// A .glb file is a header of magic, version and length, and then chunks. Each chunk starts with its
// length and its type, and the first is the JSON.
constexpr size_t kVersionAt = 4;
constexpr size_t kLengthAt = 8;
constexpr size_t kJsonLengthAt = 12;
constexpr size_t kJsonAt = 20;

// The library recurses into JSON, and would overflow the stack.
constexpr int kDeepestJson = 100;
// An accessor without a buffer view is all zeros, so the file's size does not bound it.
constexpr size_t kMostUnstoredElements = 1'000'000;

template <typename T>
T Load(const void* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than `levels`.
bool IsDeeperThan(const Json& json, int levels) {
  if (!json.is_structured()) return false;
  bool deeper = levels == 0;
  for (auto item = json.begin(); !deeper && item != json.end(); ++item)
    deeper = IsDeeperThan(*item, levels - 1);
  return deeper;
}

void CheckRequiredExtensions(const Json& document) {
  for (const Json& item : ListOf(document, "extensionsRequired")) {
    const std::string name = item.is_string() ? item.get<std::string>() : "";
    if (name == "KHR_draco_mesh_compression" || name.ends_with("_meshopt_compression"))
      Refuse("its meshes are compressed with %s; export it without mesh compression", Name(name));
    static constexpr std::array kHarmless{"material",
                                          "texture",
                                          "light",
                                          "KHR_mesh_quantization",
                                          "EXT_mesh_gpu_instancing",
                                          "KHR_node_visibility"};
    if (std::ranges::none_of(kHarmless,
                             [&](const char* part) { return name.find(part) != name.npos; }))
      Refuse("it requires the extension %s; export it without that", Name(name));
  }
}

// The same document with only what geometry needs.
std::string GeometryOf(std::string_view text) {
  Json document = ParseJson(text);
  if (IsDeeperThan(document, kDeepestJson)) Refuse("its JSON is nested too deeply; %s", kSaveAgain);
  const std::string& version = TextOf(FieldOf(document, "asset"), "version");
  if (!version.starts_with("2."))
    Refuse("its asset.version is %s; export it as glTF 2.0", Name(version));
  CheckRequiredExtensions(document);
  Json kept;
  for (const char* name :
       {"asset", "scene", "scenes", "nodes", "meshes", "accessors", "bufferViews", "buffers"}) {
    if (document.contains(name)) kept[name] = std::move(document[name]);
  }
  return kept.dump();
}

std::string GeometryOfBinary(std::string_view bytes) {
  if (bytes.size() < kJsonAt) Refuse("it is cut short in its header; %s", kSaveAgain);
  if (const auto version = Load<uint32_t>(&bytes[kVersionAt]); version != 2)
    Refuse("it is binary glTF of version %d; export it as glTF 2.0", version);
  const size_t length = Load<uint32_t>(&bytes[kLengthAt]);
  const size_t json_end = kJsonAt + Load<uint32_t>(&bytes[kJsonLengthAt]);
  if (length > bytes.size() || json_end > length) {
    Refuse("it is cut short, with %d of its %d bytes; %s", bytes.size(), std::max(length, json_end),
           kSaveAgain);
  }
  const std::string_view rest = bytes.substr(json_end, length - json_end);
  constexpr size_t kChunkHeader = 8;
  if (!rest.empty() &&
      (rest.size() < kChunkHeader || Load<uint32_t>(rest.data()) > rest.size() - kChunkHeader))
    Refuse("its binary chunk is cut short; %s", kSaveAgain);

  std::string json = GeometryOf(bytes.substr(kJsonAt, json_end - kJsonAt));
  json.append(-json.size() % 4, ' ');
  std::string binary = std::string(bytes.substr(0, kJsonAt)).append(json).append(rest);
  for (const auto& [at, size] :
       {std::pair{kLengthAt, binary.size()}, {kJsonLengthAt, json.size()}}) {
    const auto word = static_cast<uint32_t>(size);
    std::memcpy(&binary[at], &word, sizeof word);
  }
  return binary;
}

template <typename T>
double Component(const unsigned char* bytes, bool normalized) {
  const double value = Load<T>(bytes);
  return normalized ? std::max(value / std::numeric_limits<T>::max(), -1.0) : value;
}

// Where elements are in a buffer view, and what they are made of.
struct Layout {
  int view;
  size_t offset;
  int component_type;
  bool normalized;
  size_t count;
  size_t width;
};

std::vector<double> Read(const tinygltf::Model& model, const Layout& layout) {
  const auto [size, component] = [&]() -> std::pair<size_t, decltype(&Component<float>)> {
    switch (layout.component_type) {
      case TINYGLTF_COMPONENT_TYPE_BYTE:
        return {1, Component<int8_t>};
      case TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE:
        return {1, Component<uint8_t>};
      case TINYGLTF_COMPONENT_TYPE_SHORT:
        return {2, Component<int16_t>};
      case TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT:
        return {2, Component<uint16_t>};
      case TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT:
        return {4, Component<uint32_t>};
      case TINYGLTF_COMPONENT_TYPE_FLOAT:
        return {4, Component<float>};
      default:
        Refuse("its componentType is %d; %s", layout.component_type, kSaveAgain);
    }
  }();
  const tinygltf::BufferView& view = ItemOf(model.bufferViews, layout.view, "buffer view");
  const std::vector<unsigned char>& buffer = ItemOf(model.buffers, view.buffer, "buffer").data;
  if (view.byteOffset > buffer.size() || view.byteLength > buffer.size() - view.byteOffset)
    Refuse("buffer view %d reaches past its buffer; %s", layout.view, kSaveAgain);
  if (layout.count == 0) return {};
  const size_t element = size * layout.width;
  const size_t stride = view.byteStride != 0 ? view.byteStride : element;
  if (layout.offset > view.byteLength || element > view.byteLength - layout.offset ||
      layout.count - 1 > (view.byteLength - layout.offset - element) / stride)
    Refuse("it reaches past buffer view %d; %s", layout.view, kSaveAgain);

  std::vector<double> numbers;
  numbers.reserve(layout.count * layout.width);
  for (size_t i = 0; i < layout.count; ++i) {
    const unsigned char* start = &buffer[view.byteOffset + layout.offset + i * stride];
    for (size_t k = 0; k < layout.width; ++k)
      numbers.push_back(component(start + k * size, layout.normalized));
  }
  return numbers;
}

// A sparse accessor replaces some of its elements.
void ApplySparse(const tinygltf::Model& model, const tinygltf::Accessor& accessor, size_t width,
                 std::vector<double>& numbers) {
  const auto& sparse = accessor.sparse;
  const auto count = static_cast<size_t>(sparse.count);
  const std::vector<double> indexes =
      Read(model, {sparse.indices.bufferView, static_cast<size_t>(sparse.indices.byteOffset),
                   sparse.indices.componentType, false, count, 1});
  const std::vector<double> values =
      Read(model, {sparse.values.bufferView, static_cast<size_t>(sparse.values.byteOffset),
                   accessor.componentType, accessor.normalized, count, width});
  for (size_t i = 0; i < count; ++i) {
    if (!(indexes[i] >= 0 && indexes[i] < static_cast<double>(accessor.count)))
      Refuse("it replaces element %.0f of %d; %s", indexes[i], accessor.count, kSaveAgain);
    std::copy_n(&values[i * width], width, &numbers[static_cast<size_t>(indexes[i]) * width]);
  }
}

}  // namespace

tinygltf::Model LoadGltf(std::string_view bytes, const std::string& path) {
  const bool binary = bytes.starts_with("glTF");
  std::string buffer;
  const std::string geometry =
      binary ? GeometryOfBinary(bytes) : GeometryOf(OrRefuse(proto::AsUtf8(bytes, buffer)));
  const std::string folder = PathBeside(path, ".");
  tinygltf::TinyGLTF loader;
  tinygltf::Model model;
  std::string error;
  std::string warning;
  bool loaded = false;
  try {
    loaded = binary ? loader.LoadBinaryFromMemory(
                          &model, &error, &warning,
                          reinterpret_cast<const unsigned char*>(geometry.data()), geometry.size(),
                          folder)
                    : loader.LoadASCIIFromString(&model, &error, &warning, geometry.data(),
                                                 geometry.size(), folder);
  } catch (const std::exception& exception) {
    error = exception.what();
  }
  if (loaded) return model;
  Refuse("it cannot be read as glTF: %s; keep its .bin files beside it, or export it again",
         Name(std::string(absl::StripAsciiWhitespace(error))));
}

std::vector<double> NumbersOf(const tinygltf::Model& model, int accessor_index, size_t width) {
  const tinygltf::Accessor& accessor = ItemOf(model.accessors, accessor_index, "accessor");
  return Within(absl::StrCat("accessor ", accessor_index), [&] {
    if (tinygltf::GetNumComponentsInType(accessor.type) != static_cast<int>(width))
      Refuse("its elements should be %d numbers each; %s", width, kSaveAgain);
    if (accessor.bufferView < 0 && accessor.count > kMostUnstoredElements)
      Refuse("it has %d elements, but no buffer view; %s", accessor.count, kSaveAgain);
    std::vector<double> numbers =
        accessor.bufferView < 0
            ? std::vector<double>(accessor.count * width)
            : Read(model, {accessor.bufferView, accessor.byteOffset, accessor.componentType,
                           accessor.normalized, accessor.count, width});
    if (accessor.sparse.isSparse) ApplySparse(model, accessor, width, numbers);
    return numbers;
  });
}

}  // namespace throng::maps

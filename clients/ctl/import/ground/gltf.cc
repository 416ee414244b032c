// Walks the node tree of a glTF scene, and puts each mesh where its nodes place it.

#include <map>
#include <set>

#include "import/ground/gltf_model.h"
#include "import/ground/triangle_soup.h"
#include "import/name_choice.h"

namespace throng::maps {
namespace {

using Numbers = std::span<const double>;

// An affine transform: the images of the three axes, and then the translation.
struct Transform {
  using Column = std::array<double, 3>;

  // Any of the three may be empty. `rotation` is a quaternion, as x, y, z, w.
  static Transform Of(Numbers translation, Numbers rotation, Numbers scale) {
    Transform result;
    if (rotation.size() == 4) {
      const double x = rotation[0];
      const double y = rotation[1];
      const double z = rotation[2];
      const double w = rotation[3];
      const double s = 2 / (x * x + y * y + z * z + w * w);
      result.columns[0] = {1 - s * (y * y + z * z), s * (x * y + z * w), s * (x * z - y * w)};
      result.columns[1] = {s * (x * y - z * w), 1 - s * (x * x + z * z), s * (y * z + x * w)};
      result.columns[2] = {s * (x * z + y * w), s * (y * z - x * w), 1 - s * (x * x + y * y)};
    }
    for (size_t axis = 0; axis < 3; ++axis) {
      if (translation.size() == 3) result.columns[3][axis] = translation[axis];
      for (double& value : result.columns[axis]) value *= scale.size() == 3 ? scale[axis] : 1;
    }
    return result;
  }

  static Transform Of(const tinygltf::Node& node) {
    if (node.matrix.size() != 16) return Of(node.translation, node.rotation, node.scale);
    Transform result;
    for (size_t i = 0; i < 4; ++i) std::copy_n(&node.matrix[4 * i], 3, result.columns[i].begin());
    return result;
  }

  // `weight` is 1 for a point, and 0 for a direction.
  Column Apply(const Column& v, double weight) const {
    Column result{};
    for (size_t i = 0; i < 3; ++i) {
      result[i] = columns[0][i] * v[0] + columns[1][i] * v[1] + columns[2][i] * v[2] +
                  columns[3][i] * weight;
    }
    return result;
  }

  Point3 operator()(const Point3& point) const {
    const auto [x, y, z] = Apply({point.x, point.y, point.z}, 1);
    return {static_cast<float>(x), static_cast<float>(y), static_cast<float>(z)};
  }

  Transform operator*(const Transform& inner) const {
    Transform result;
    for (size_t i = 0; i < 4; ++i) result.columns[i] = Apply(inner.columns[i], i == 3 ? 1 : 0);
    return result;
  }

  bool Mirrors() const {
    const auto& [a, b, c, translation] = columns;
    return a[0] * (b[1] * c[2] - b[2] * c[1]) + a[1] * (b[2] * c[0] - b[0] * c[2]) +
               a[2] * (b[0] * c[1] - b[1] * c[0]) <
           0;
  }

  std::array<Column, 4> columns{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0}}};
};

// The vertices of a primitive, in the order in which they are drawn.
std::vector<Point3> CornersOf(const tinygltf::Model& model, const tinygltf::Primitive& primitive) {
  const auto position = primitive.attributes.find("POSITION");
  if (position == primitive.attributes.end()) return {};
  const std::vector<double> numbers = NumbersOf(model, position->second, 3);
  std::vector<Point3> vertices;
  for (size_t i = 0; i < numbers.size(); i += 3) {
    vertices.push_back({static_cast<float>(numbers[i]), static_cast<float>(numbers[i + 1]),
                        static_cast<float>(numbers[i + 2])});
  }
  if (primitive.indices < 0) return vertices;
  std::vector<Point3> corners;
  for (const double index : NumbersOf(model, primitive.indices, 1)) {
    if (!(index >= 0 && index < static_cast<double>(vertices.size())))
      Refuse("it has index %.0f, but %d vertices; %s", index, vertices.size(), kSaveAgain);
    corners.push_back(vertices[static_cast<size_t>(index)]);
  }
  return corners;
}

// Points and lines are left out.
std::vector<Triangle> TrianglesOf(const tinygltf::Model& model, const tinygltf::Mesh& mesh) {
  std::vector<Triangle> triangles;
  for (const tinygltf::Primitive& primitive : mesh.primitives) {
    const std::vector<Point3> at = CornersOf(model, primitive);
    CheckTriangleCount(triangles.size() + at.size() / 3);
    for (size_t i = 2; i < at.size(); ++i) {
      if (primitive.mode == TINYGLTF_MODE_TRIANGLES && i % 3 == 2)
        triangles.push_back({at[i - 2], at[i - 1], at[i]});
      if (primitive.mode == TINYGLTF_MODE_TRIANGLE_FAN)
        triangles.push_back({at[0], at[i - 1], at[i]});
      // Every other triangle of a strip is wound the other way.
      if (primitive.mode == TINYGLTF_MODE_TRIANGLE_STRIP)
        triangles.push_back({at[i - 2 + i % 2], at[i - 1 - i % 2], at[i]});
    }
  }
  return triangles;
}

// Where a node has copies of its mesh, relative to itself.
std::vector<Transform> InstancesOf(const tinygltf::Model& model, const tinygltf::Node& node) {
  const auto extension = node.extensions.find("EXT_mesh_gpu_instancing");
  if (extension == node.extensions.end() || !extension->second.Has("attributes"))
    return {Transform()};
  const tinygltf::Value& attributes = extension->second.Get("attributes");
  size_t count = 0;
  const auto read = [&](const char* name, size_t width) {
    std::vector<double> numbers;
    if (attributes.Has(name))
      numbers = NumbersOf(model, attributes.Get(name).GetNumberAsInt(), width);
    count = std::max(count, numbers.size() / width);
    return numbers;
  };
  const std::vector<double> translations = read("TRANSLATION", 3);
  const std::vector<double> rotations = read("ROTATION", 4);
  const std::vector<double> scales = read("SCALE", 3);
  std::vector<Transform> instances;
  for (size_t i = 0; i < count; ++i) {
    const auto element = [i](Numbers all, size_t width) {
      return i * width < all.size() ? all.subspan(i * width, width) : Numbers();
    };
    instances.push_back(
        Transform::Of(element(translations, 3), element(rotations, 4), element(scales, 3)));
  }
  return instances;
}

// Those of the default scene, or without scenes, all that have no parent.
std::vector<int> RootsOf(const tinygltf::Model& model) {
  if (!model.scenes.empty())
    return ItemOf(model.scenes, std::max(model.defaultScene, 0), "scene").nodes;
  std::set<int> roots;
  for (int i = 0; i < std::ssize(model.nodes); ++i) roots.insert(i);
  for (const tinygltf::Node& node : model.nodes) {
    for (const int child : node.children) roots.erase(child);
  }
  return {roots.begin(), roots.end()};
}

void AddPlaced(const std::vector<Triangle>& mesh, const Transform& transform, TriangleSoup& soup) {
  const bool mirrors = transform.Mirrors();
  for (const auto& [a, b, c] : mesh)
    soup.Add({transform(a), transform(mirrors ? c : b), transform(mirrors ? b : c)});
}

}  // namespace

TriangleSoup ReadGltf(std::string_view bytes, const ImportOptions& options) {
  const tinygltf::Model model = LoadGltf(bytes, options.file);
  NameChoice choice(options.layers, "--layer", "nodes");
  TriangleSoup soup(options);

  struct Visit {
    int node;
    Transform parent;
    bool chosen;
  };
  std::vector<Visit> pending;
  for (const int root : RootsOf(model)) pending.push_back({root, {}, !choice.given()});
  std::set<int> visited;
  std::map<int, std::vector<Triangle>> meshes;
  while (!pending.empty()) {
    const Visit visit = pending.back();
    pending.pop_back();
    const tinygltf::Node& node = ItemOf(model.nodes, visit.node, "node");
    if (!visited.insert(visit.node).second)
      Refuse("node %d has two parents, or is its own ancestor; %s", visit.node, kSaveAgain);
    const Transform transform = visit.parent * Transform::Of(node);
    const bool chosen = (choice.given() && choice.Wants(node.name)) || visit.chosen;
    for (const int child : node.children) pending.push_back({child, transform, chosen});
    if (!chosen || node.mesh < 0) continue;

    if (!meshes.contains(node.mesh)) {
      const tinygltf::Mesh& mesh = ItemOf(model.meshes, node.mesh, "mesh");
      meshes[node.mesh] =
          Within(absl::StrCat("mesh ", node.mesh), [&] { return TrianglesOf(model, mesh); });
    }
    const std::vector<Transform> instances = InstancesOf(model, node);
    CheckTriangleCount(instances.size() * meshes[node.mesh].size());
    for (const Transform& instance : instances)
      AddPlaced(meshes[node.mesh], transform * instance, soup);
  }
  choice.CheckAllFound();
  return soup;
}

}  // namespace throng::maps

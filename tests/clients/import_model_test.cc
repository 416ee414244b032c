// Reading OBJ and glTF files.

#include <regex>

#include "absl/strings/escaping.h"
#include "absl/strings/str_replace.h"
#include "support/imported_ground.h"

namespace throng::testing {
namespace {

using Obj = LevelFiles;

const std::string kSquare = "# A floor\nv 0 0 0\nv 0 0 8\nv 8 0 8\nv 8 0 0\nf 1 2 3 4\n";

TEST_F(Obj, IsTheSameHoweverItIsWritten) {
  const std::string clean = Ground("a.obj", kSquare).text;
  std::string wide = "\xFF\xFE";
  for (const char c : kSquare) wide += {c, '\0'};
  const auto with = [](const char* from, const char* to) {
    return absl::StrReplaceAll(kSquare, {{from, to}});
  };
  for (const std::string& variant :
       {with("\n", "\r\n"), with("\n", "\r"), with(" ", "\t "), with("\n", " # note\n"), wide,
        "\xEF\xBB\xBF" + with("# A floor\n", ""), with("8", "8.0e+00"),
        with("A floor", "from C:\\levels\\"), with("f 1 2 3 4\n", "f -4 -3 \\\n -2 -1"),
        with("8 0 8", "8 0 8 0.5 0.5 0.5"),
        with("f 1 2 3 4", "mtllib none.mtl\nusemtl x\nvt 0 0\nvn 0 1 0\nf 1/1 2//1 3/1/1 4")}) {
    EXPECT_EQ(Ground("a.obj", variant).text, clean) << variant;
  }
  EXPECT_EQ(Ground("no_ending", kSquare).text, clean);
}

TEST_F(Obj, MayHaveConcaveFaces) {
  const ImportedGround level =
      Ground("a.obj", ObjFace({{9, 3, 0}, {3, 3, 0}, {3, 9, 0}, {0, 9, 0}, {0, 0, 0}, {9, 0, 0}}));
  EXPECT_THAT(level.HeightsAt(8, 1), AreFloors(0));
  EXPECT_THAT(level.HeightsAt(1, 8), AreFloors(0));
  EXPECT_THAT(level.HeightsAt(4, 4), IsEmpty());
  EXPECT_THAT(level.map.warnings, IsEmpty());
}

TEST_F(Obj, TakesOnlyTheObjectsAndGroupsNamed) {
  const std::string text = "o Hall\n" + ObjFloor(0, 0, 8, 8, 0) + "g Loft Wood\n" +
                           ObjFloor(0, 0, 8, 8, 3) + "o Roof\n" + ObjFloor(0, 0, 8, 8, 6);
  EXPECT_THAT(Ground("a.obj", text).HeightsAt(4, 4), AreFloors(0, 3, 6));
  EXPECT_THAT(Ground("a.obj", text, {.layers = {"hall"}}).HeightsAt(4, 4), AreFloors(0, 3));
  EXPECT_THAT(Ground("a.obj", text, {.layers = {"Wood", "Roof"}}).HeightsAt(4, 4), AreFloors(3, 6));
  EXPECT_THAT(Refusal("a.obj", text, {.layers = {"Cellar"}}), HasSubstr(R"("Loft")"));
  EXPECT_THAT(Refusal("a.obj", text + "o Lamp\n", {.layers = {"Lamp"}}),
              HasSubstr(R"("Lamp", which has no faces)"));
}

TEST_F(Obj, ThatIsDamagedIsRefusedWithTheCause) {
  const auto with = [&](const char* from, const char* to) {
    return Refusal("a.obj", absl::StrReplaceAll(kSquare, {{from, to}}));
  };
  EXPECT_THAT(with("v 8 0 8", "v 8,5 0 8"), HasSubstr(R"(line 4 is "v 8,5 0 8")"));
  EXPECT_THAT(with("v 8 0 8", "v 8 0"), HasSubstr("line 4"));
  EXPECT_THAT(with("3 4", "3 5"), HasSubstr("face 1 has vertex 5"));
  EXPECT_THAT(with("3 4", "3 -5"), HasSubstr("numbered from 1 to 4"));
  EXPECT_THAT(with("3 4", "3 4x"), HasSubstr("line 6"));
  EXPECT_THAT(with("3 4", "3 4294967300"), HasSubstr("line 6"));
  EXPECT_THAT(with("f 1 2 3 4", "l 1 2"), HasSubstr("no faces"));
}

// One mesh: a square from (0, 0) to (8, 8), at height 0.
const std::string kBuffer = BytesOf<float>({0, 0, 0, 0, 0, 8, 8, 0, 8, 8, 0, 0}) +
                            BytesOf<uint16_t>({0, 1, 2, 0, 2, 3, 1, 2, 0, 3});
constexpr char kScene[] = R"({"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}],
  "nodes": [{"mesh": 0}],
  "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1, "material": 0}]}],
  "materials": [{}], "images": [{"uri": "missing.png"}],
  "accessors": [{"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3"},
                {"bufferView": 1, "componentType": 5123, "count": 6, "type": "SCALAR"}],
  "bufferViews": [{"buffer": 0, "byteLength": 48}, {"buffer": 0, "byteOffset": 48, "byteLength": 20}],
  "buffers": [{"byteLength": 68}]})";

class Gltf : public LevelFiles {
 protected:
  using Changes = std::vector<std::pair<std::string, std::string>>;

  static std::string Binary(std::string json, const std::string& buffer = kBuffer) {
    json.append(-json.size() % 4, ' ');
    const auto word = [](size_t value) {
      return BytesOf<uint32_t>({static_cast<uint32_t>(value)});
    };
    return absl::StrCat("glTF", word(2), word(28 + json.size() + buffer.size()), word(json.size()),
                        "JSON", json, word(buffer.size()), std::string("BIN\0", 4), buffer);
  }

  static std::string With(const Changes& changes) {
    return Binary(absl::StrReplaceAll(kScene, changes));
  }

  static std::string Text(const std::string& uri) {
    return absl::StrReplaceAll(kScene, {{"68}", R"(68, "uri": ")" + uri + "\"}"}});
  }

  static std::string WithNodes(const std::string& nodes) {
    return With({{R"({"mesh": 0})", nodes}});
  }
};

TEST_F(Gltf, IsTheSameAsBinaryAsTextAndWithItsBufferBesideIt) {
  const std::string clean = Ground("a.obj", kSquare).text;
  EXPECT_EQ(Ground("a.glb", Binary(kScene)).text, clean);
  EXPECT_EQ(Ground("no_ending", Binary(kScene)).text, clean);
  const std::string embedded =
      Text("data:application/octet-stream;base64," + absl::Base64Escape(kBuffer));
  EXPECT_EQ(Ground("a.gltf", embedded).text, clean);
  EXPECT_EQ(Ground("no_ending", "\xEF\xBB\xBF" + embedded).text, clean);
  EXPECT_THAT(Refusal("a.gltf", Text("my%20level.bin")), HasSubstr("my level.bin"));
  folder_.Write("my level.bin", kBuffer);
  EXPECT_EQ(Ground("a.gltf", Text("my%20level.bin")).text, clean);
}

TEST_F(Gltf, MayHaveStripsAndFans) {
  const std::string strip = With({{R"("indices": 1)", R"("indices": 1, "mode": 5)"},
                                  {R"("count": 6)", R"("count": 4, "byteOffset": 12)"}});
  const std::string fan = With({{R"("indices": 1)", R"("mode": 6)"}});
  for (const std::string& bytes : {strip, fan}) {
    const ImportedGround level = Ground("a.glb", bytes);
    EXPECT_EQ(level.text, Ground("a.obj", kSquare).text);
    EXPECT_THAT(level.map.warnings, IsEmpty());
  }
}

TEST_F(Gltf, PutsAMeshWhereItsNodesAndTheirParentsSay) {
  const ImportedGround level = Ground("a.glb", WithNodes(R"(
      {"translation": [100, 5, 0], "children": [1, 2, 3]},
      {"mesh": 0, "rotation": [0, 0.70710678, 0, 0.70710678], "scale": [2, 1, 1]},
      {"mesh": 0, "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 20, 3, 30, 1]},
      {"mesh": 0, "scale": [-1, 1, 1], "translation": [-10, 0, 0]},
      {"mesh": 0, "name": "In no scene"})"));
  EXPECT_THAT(level.HeightsAt(104, -15), AreFloors(5));
  EXPECT_THAT(level.HeightsAt(112, -4), IsEmpty());
  EXPECT_THAT(level.HeightsAt(124, 34), AreFloors(8));
  EXPECT_THAT(level.HeightsAt(86, 4), AreFloors(5));
  EXPECT_THAT(level.HeightsAt(4, 4), IsEmpty());
  EXPECT_THAT(level.map.warnings, IsEmpty());
}

TEST_F(Gltf, PutsACopyAtEachInstance) {
  const ImportedGround level = Ground("a.glb", WithNodes(R"({"mesh": 0, "extensions":
      {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0}}}})"));
  for (const double x : {4, 12}) {
    for (const double y : {4, 12}) EXPECT_THAT(level.HeightsAt(x, y), AreFloors(0));
  }
}

TEST_F(Gltf, ReadsSparseAndQuantizedPositions) {
  const std::string sparse =
      With({{R"({"bufferView": 0, "componentType")", R"({"sparse": {"count": 3,
      "indices": {"bufferView": 1, "byteOffset": 6, "componentType": 5123},
      "values": {"bufferView": 0, "byteOffset": 12}}, "componentType")"}});
  // The corners are then (0, 8), (0, 0), (8, 8) and (8, 0).
  EXPECT_THAT(Ground("a.glb", sparse).HeightsAt(7, 4), AreFloors(0));
  EXPECT_THAT(Ground("a.glb", sparse).HeightsAt(4, 1), IsEmpty());

  std::string buffer = kBuffer;
  buffer.replace(0, 16, BytesOf<uint8_t>({0, 0, 0, 9, 0, 0, 255, 9, 255, 0, 255, 9, 255, 0, 0, 9}));
  const std::string quantized =
      absl::StrReplaceAll(kScene, {{"5126", R"(5121, "normalized": true)"},
                                   {R"("byteLength": 48)", R"("byteLength": 16, "byteStride": 4)"},
                                   {R"("mesh": 0)", R"("mesh": 0, "scale": [8, 8, 8])"}});
  EXPECT_EQ(Ground("a.glb", Binary(quantized, buffer)).text, Ground("a.obj", kSquare).text);
}

TEST_F(Gltf, TakesOnlyTheNodesNamedWithTheirChildren) {
  const std::string bytes = WithNodes(R"({"mesh": 0, "children": [1]},
      {"name": "Collision", "translation": [0, 3, 0], "children": [2]}, {"mesh": 0})");
  EXPECT_THAT(Ground("a.glb", bytes).HeightsAt(4, 4), AreFloors(0, 3));
  EXPECT_THAT(Ground("a.glb", bytes, {.layers = {"collision"}}).HeightsAt(4, 4), AreFloors(3));
  EXPECT_THAT(Refusal("a.glb", bytes, {.layers = {"Walls"}}), HasSubstr(R"("Collision")"));
}

TEST_F(Gltf, ThatIsDamagedOrCompressedIsRefusedWithTheCause) {
  ExpectRefusalWhereverCut("a.glb", Binary(kScene), 0);
  const auto with = [&](const char* from, const char* to) {
    return Refusal("a.glb", With({{from, to}}));
  };
  EXPECT_THAT(with("2.0", "1.0"), HasSubstr("export it as glTF 2.0"));
  EXPECT_THAT(with(R"("scene": 0)", R"("extensionsRequired": ["KHR_draco_mesh_compression"])"),
              HasSubstr("without mesh compression"));
  EXPECT_THAT(with(R"("mesh": 0)", R"("mesh": 7)"), HasSubstr("refers to mesh 7"));
  EXPECT_THAT(with(R"("mesh": 0)", R"("children": [0])"), HasSubstr("its own ancestor"));
  EXPECT_THAT(with(R"("count": 4)", R"("count": 5)"), HasSubstr("accessor 0: it reaches past"));
  EXPECT_THAT(with(R"("count": 4)", R"("count": 3)"), HasSubstr("index 3, but 3 vertices"));
  EXPECT_THAT(with(R"("byteOffset": 48)", R"("byteOffset": 52)"), HasSubstr("past its buffer"));
}

TEST_F(Gltf, HasItsHiddenNodesToo) {
  const std::string hidden =
      With({{R"("scene": 0,)", R"("scene": 0, "extensionsRequired": ["KHR_node_visibility"],)"},
            {R"("mesh": 0)",
             R"("mesh": 0, "extensions": {"KHR_node_visibility": {"visible": false}})"}});
  EXPECT_THAT(Ground("a.glb", hidden).HeightsAt(4, 4), AreFloors(0));
}

TEST_F(Gltf, WithAnyNumberWrongIsImportedOrRefused) {
  const std::string scene = kScene;
  const std::regex number(R"([ \[]\d+)");
  int refused = 0;
  for (std::sregex_iterator at(scene.begin(), scene.end(), number), end; at != end; ++at) {
    for (const char* wrong :
         {"-1", "0", "3", "2147483647", "18446744073709551615", "0.5", "null"}) {
      const std::string json =
          std::string(scene).replace(at->position() + 1, at->length() - 1, wrong);
      const absl::Status status = maps::Import({folder_.Write("a.glb", Binary(json))}).status();
      if (status.ok()) continue;
      EXPECT_THAT(status, FailsWith(Code::kInvalidArgument, "a.glb")) << json;
      ++refused;
    }
  }
  EXPECT_GT(refused, 50);
}

}  // namespace
}  // namespace throng::testing

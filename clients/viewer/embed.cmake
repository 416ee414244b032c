# Writes OUTPUT, a source file that defines Assets() as the files in the lists PAGE and SCENARIOS.

function(add_asset path hex)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${hex}")
  set(entries "${entries}    {R\"(${path})\", \"${bytes}\"sv},\n" PARENT_SCOPE)
endfunction()

foreach(file IN LISTS PAGE)
  file(RELATIVE_PATH path ${CMAKE_CURRENT_LIST_DIR}/page ${file})
  file(READ ${file} hex HEX)
  add_asset("/${path}" "${hex}")
endforeach()

foreach(file IN LISTS SCENARIOS)
  cmake_path(GET file STEM LAST_ONLY name)
  list(APPEND names "\"${name}\"")
  file(READ ${file} hex HEX)
  add_asset("/scenarios/${name}.json" "${hex}")
endforeach()
list(JOIN names "," names)
string(HEX "[${names}]" hex)
add_asset("/scenarios.json" "${hex}")

file(WRITE ${OUTPUT} "#include \"assets.h\"

using namespace std::string_view_literals;

std::span<const throng::viewer::Asset> throng::viewer::Assets() {
  static constexpr Asset kAssets[] = {
${entries}  };
  return kAssets;
}
")

# Compiles the driver and the program for a target that has no GDAL to link them to. Their libraries'
# headers are Debian's, unpacked in TARGET_ROOT.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS
     ${PROJECT_SOURCE_DIR}/gdal_driver/*.cpp ${PROJECT_SOURCE_DIR}/plugin/*.cpp)
add_library(above_core OBJECT EXCLUDE_FROM_ALL ${sources})
target_link_libraries(above_core PRIVATE terrain_core CURL::libcurl nlohmann_json::nlohmann_json)
target_include_directories(above_core SYSTEM
  PRIVATE ${TARGET_ROOT}/usr/include ${TARGET_ROOT}/usr/include/gdal)
target_compile_definitions(above_core PRIVATE PROJECT_VERSION="${PROJECT_VERSION}" ASSIMP_LIBRARY="assimp")
target_precompile_headers(above_core PRIVATE ${common_headers} <filesystem> <ogrsf_frmts.h>)
unite_by_folder(above_core)

# The real build compiles these one by one.
list(FILTER sources INCLUDE REGEX "/plugin/(cli|gdal)/|assimp_scene")
set_source_files_properties(${sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

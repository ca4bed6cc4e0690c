file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(terrain_gdal STATIC ${sources})
target_link_libraries(terrain_gdal PUBLIC terrain_core GDAL::GDAL
  PRIVATE CURL::libcurl nlohmann_json::nlohmann_json PROJ::proj)
target_precompile_headers(terrain_gdal PRIVATE ${common_headers} <filesystem> <ogrsf_frmts.h>)
unite_by_folder(terrain_gdal)

# Assimp is not linked but loaded by its name, and only for a mesh: every GDAL program loads the
# driver, which must also work where it was copied without Assimp.
if(WIN32)
  set(assimp_library $<TARGET_FILE_NAME:assimp::assimp>)
else()
  set(assimp_library $<TARGET_SONAME_FILE_NAME:assimp::assimp>)
endif()
set_source_files_properties(inputs/buildings/assimp_scene.cpp PROPERTIES
  SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON
  COMPILE_DEFINITIONS "ASSIMP_LIBRARY=\"${assimp_library}\"")
target_include_directories(terrain_gdal SYSTEM
  PRIVATE $<TARGET_PROPERTY:assimp::assimp,INTERFACE_INCLUDE_DIRECTORIES>)

# Where GDAL's own dependencies are not on the system's path, as with conda, they are beside it.
get_target_property(gdal_library GDAL::GDAL LOCATION)
cmake_path(GET gdal_library PARENT_PATH gdal_library_folder)
target_link_directories(terrain_gdal PUBLIC ${gdal_library_folder})

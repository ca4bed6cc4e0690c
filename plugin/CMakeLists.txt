add_library(gdal_CesiumTerrain MODULE gdal/entry_points.cpp)
target_link_libraries(gdal_CesiumTerrain PRIVATE terrain_gdal)
set_target_properties(gdal_CesiumTerrain PROPERTIES
  PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/gdalplugins)
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  target_link_options(gdal_CesiumTerrain PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/gdal/exports.map LINKER:--no-undefined)
endif()

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(cesium-terrain ${cli_sources})
target_link_libraries(cesium-terrain PRIVATE terrain_gdal CLI11::CLI11)
target_compile_definitions(cesium-terrain PRIVATE PROGRAM_VERSION="${PROJECT_VERSION}")
set_target_properties(cesium-terrain PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# The package links to the module rather than copying it, so that a process loads it only once.
set(package ${PROJECT_BINARY_DIR}/python/cesium_terrain)
file(GLOB python_files CONFIGURE_DEPENDS python/cesium_terrain/*.py python/cesium_terrain/py.typed)
foreach(file ${python_files})
  cmake_path(GET file FILENAME name)
  configure_file(${file} ${package}/${name} COPYONLY)
endforeach()
file(CREATE_LINK ../../gdalplugins/gdal_CesiumTerrain.so ${package}/gdal_CesiumTerrain.so SYMBOLIC)

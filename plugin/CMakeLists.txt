add_compile_definitions(PROJECT_VERSION="${PROJECT_VERSION}")

file(GLOB module_sources CONFIGURE_DEPENDS gdal/*.cpp)
add_library(gdal_CesiumTerrain MODULE ${module_sources})
target_link_libraries(gdal_CesiumTerrain PRIVATE terrain_gdal nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
set_target_properties(gdal_CesiumTerrain PROPERTIES
  PREFIX "" INSTALL_RPATH $ORIGIN LIBRARY_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/gdalplugins>)
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  target_link_options(gdal_CesiumTerrain PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/gdal/exports.map LINKER:--no-undefined)
elseif(APPLE)
  set_target_properties(gdal_CesiumTerrain PROPERTIES INSTALL_RPATH @loader_path)
  target_link_options(gdal_CesiumTerrain PRIVATE
    LINKER:-exported_symbol,_GDALRegister_CesiumTerrain LINKER:-exported_symbol,_CesiumTerrain*)
endif()

file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(cesium-terrain ${cli_sources})
target_link_libraries(cesium-terrain PRIVATE terrain_gdal CLI11::CLI11 httplib::httplib nlohmann_json::nlohmann_json)
set_target_properties(cesium-terrain PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/bin>)
if(WIN32)
  target_sources(cesium-terrain PRIVATE cli/windows.rc)
  target_link_options(cesium-terrain PRIVATE $<$<BOOL:${MSVC}>:/MANIFEST:NO>)
endif()
add_custom_command(TARGET cesium-terrain POST_BUILD BYPRODUCTS cesium-terrain.1 options.py
  COMMAND cesium-terrain --manual > cesium-terrain.1
  COMMAND cesium-terrain --python-options > options.py)

# The Python package bundles the module, in a folder that tells which GDAL it was built for.
string(REGEX MATCH "^[0-9]+\\.[0-9]+" gdal_series ${GDAL_VERSION})
set(python_package ${PROJECT_BINARY_DIR}/python/cesium_terrain)
set(bundled_module
    ${python_package}/gdalplugins/${gdal_series}/gdal_CesiumTerrain${CMAKE_SHARED_MODULE_SUFFIX})
file(GLOB python_files CONFIGURE_DEPENDS python/cesium_terrain/*.py python/cesium_terrain/py.typed)
file(GLOB_RECURSE qgis_files CONFIGURE_DEPENDS qgis/*.py qgis/*.svg)
include(qgis/metadata.cmake)
list(APPEND qgis_files ${qgis_metadata})
set(qgis_plugin ${PROJECT_BINARY_DIR}/qgis/cesium_terrain_qgis)
# QGIS brings every other library that the module needs. conda's build of this one finds the zones
# by its own place, so it cannot be copied.
if(NOT DEFINED ENV{CONDA_PREFIX} AND NOT WIN32)
  set(bundle_time_zones COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_SONAME_FILE:date::date-tz>
                        ${python_package}/gdalplugins/${gdal_series})
endif()
add_custom_command(OUTPUT ${bundled_module}
  DEPENDS gdal_CesiumTerrain cesium-terrain ${python_files} ${qgis_files}
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${python_package} ${qgis_plugin}
  COMMAND ${CMAKE_COMMAND} -E make_directory ${python_package} ${qgis_plugin}
  COMMAND ${CMAKE_COMMAND} -E copy ${python_files} options.py ${python_package}
  COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:gdal_CesiumTerrain> ${bundled_module}
  ${bundle_time_zones}
  COMMAND ${CMAKE_COMMAND} -E copy ${qgis_files} ${PROJECT_SOURCE_DIR}/LICENSE ${qgis_plugin}
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${python_package} ${qgis_plugin}/bundled/cesium_terrain
  COMMAND ${CMAKE_COMMAND} -E chdir ${PROJECT_BINARY_DIR}/qgis
          ${CMAKE_COMMAND} -E tar cf cesium_terrain_qgis.zip --format=zip cesium_terrain_qgis
  COMMENT "Assembling the Python package and the QGIS plugin")
add_custom_target(python_and_qgis ALL DEPENDS ${bundled_module})

include(packaging/install.cmake)

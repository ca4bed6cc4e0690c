# Where `cmake --install` and the Debian package put things.

include(GNUInstallDirs)

# GDAL looks beside its own library. If a folder for its version exists there, it looks in that one
# alone, so making one would switch off every other plugin, such as conda's netCDF.
get_target_property(gdal_library GDAL::GDAL LOCATION)
cmake_path(GET gdal_library PARENT_PATH usual_plugin_dir)
cmake_path(APPEND usual_plugin_dir gdalplugins)
if(IS_DIRECTORY ${usual_plugin_dir}/${gdal_series})
  cmake_path(APPEND usual_plugin_dir ${gdal_series})
endif()
set(GDAL_PLUGIN_DIR ${usual_plugin_dir} CACHE STRING "Where to install the driver")
find_package(Python3 QUIET COMPONENTS Interpreter)
set(PYTHON_PACKAGE_DIR ${Python3_SITELIB} CACHE STRING "Where to install the Python package, if at all")

install(TARGETS gdal_CesiumTerrain LIBRARY DESTINATION ${GDAL_PLUGIN_DIR})
install(TARGETS cesium-terrain)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/cesium-terrain.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs TYPE DOC)
if(PYTHON_PACKAGE_DIR)
  install(DIRECTORY ${python_package} DESTINATION ${PYTHON_PACKAGE_DIR}
          PATTERN __pycache__ EXCLUDE PATTERN libdate-tz* EXCLUDE)
  install(FILES ${qgis_files}
          DESTINATION ${CMAKE_INSTALL_DATADIR}/qgis/python/plugins/cesium_terrain_qgis)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_CONTACT "The ${PROJECT_NAME} authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Cesium terrain for GDAL, QGIS and Python")
set(CPACK_PACKAGE_DESCRIPTION "A GDAL driver that reads and writes Cesium terrain, the program
cesium-terrain, a Python package and a QGIS plugin.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS tzdata)
# Assimp is loaded on demand, so dpkg-shlibdeps does not see it.
string(REGEX MATCH "^[0-9]+" assimp_series "${assimp_VERSION}")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
    "gdal-bin, python3-gdal, python3-numpy, libassimp${assimp_series}, fonts-dejavu-core")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "qgis, ffmpeg")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_LIST_DIR}/prerm)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)

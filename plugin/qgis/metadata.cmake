# Writes the plugin's metadata.txt, with the addresses that QGIS's plugin repository asks for.
# The packager gives them as QGIS_PLUGIN_EMAIL and so on, to CMake or in the environment.

set(qgis_metadata_source ${CMAKE_CURRENT_LIST_DIR}/cesium_terrain_qgis/metadata.txt)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${qgis_metadata_source})
file(READ ${qgis_metadata_source} qgis_metadata_text)
foreach(field email homepage repository tracker)
  string(TOUPPER QGIS_PLUGIN_${field} setting)
  set(${setting} "" CACHE STRING "The ${field} in the QGIS plugin's metadata")
  if(DEFINED ENV{${setting}})
    set_property(CACHE ${setting} PROPERTY VALUE "$ENV{${setting}}")
  endif()
  string(REPLACE "\n${field}=\n" "\n${field}=@${setting}@\n"
         qgis_metadata_text "${qgis_metadata_text}")
endforeach()
set(qgis_metadata ${CMAKE_CURRENT_BINARY_DIR}/metadata.txt)
file(CONFIGURE OUTPUT ${qgis_metadata} CONTENT "${qgis_metadata_text}" @ONLY)

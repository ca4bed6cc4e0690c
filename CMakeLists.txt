cmake_minimum_required(VERSION 3.22)
project(gdal-cesium-terrain VERSION 0.1.0 LANGUAGES C CXX)

option(BUILD_TESTING "Build the tests" ON)
set(QUICK_BUILD OFF CACHE STRING "For builds that are only tested: ON optimizes only the core, ALL nothing")
option(WARNINGS_AS_ERRORS "Stop the build at a compiler warning" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# What is built runs wherever it is copied, and finds a GDAL that is off the system's path.
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

if(NOT MSVC)
  add_compile_options(-Wall -Wextra -Wpedantic -Wno-missing-field-initializers
                      $<$<BOOL:${WARNINGS_AS_ERRORS}>:-Werror>)
  # Without fused multiply-add, every processor gives the same bits. The others change no result,
  # and let loops vectorize that have branches, square roots or reductions.
  add_compile_options(-ffp-contract=off -fno-trapping-math -fno-math-errno -fopenmp-simd)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # These misfire on std::string's operator+ (GCC bug 105329).
  add_compile_options(-Wno-restrict -Wno-stringop-overflow)
endif()

find_package(GDAL CONFIG REQUIRED)
if(GDAL_VERSION VERSION_LESS 3.6)
  message(FATAL_ERROR "GDAL 3.6 or later is needed, but this is ${GDAL_VERSION}")
endif()
find_package(Threads REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(glm CONFIG REQUIRED)
find_package(GEOS CONFIG REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(libdeflate REQUIRED IMPORTED_TARGET libdeflate)
pkg_check_modules(Lerc REQUIRED IMPORTED_TARGET Lerc)
find_package(CURL REQUIRED)
find_package(PROJ CONFIG REQUIRED)
find_package(assimp CONFIG REQUIRED)
find_library(sqlite3_library sqlite3 REQUIRED)

# Parsing these again for each file would be a third of the build.
set(common_headers <algorithm> <cmath> <functional> <map> <memory> <mutex> <optional> <span>
                   <sstream> <unordered_map> <vector> <glm/glm.hpp>)

# With CMAKE_UNITY_BUILD, which halves a build from nothing, each folder is compiled as one file.
function(unite_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME folder)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP "in_${folder}")
  endforeach()
endfunction()

if(QUICK_BUILD STREQUAL ALL)
  add_compile_options(-O0)
endif()
add_subdirectory(core)
if(QUICK_BUILD)
  add_compile_options(-O0)
endif()
add_subdirectory(gdal_driver)
add_subdirectory(plugin)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()

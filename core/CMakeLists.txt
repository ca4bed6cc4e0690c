file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(terrain_core STATIC ${sources})
target_include_directories(terrain_core PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(terrain_core
  PUBLIC glm::glm
  PRIVATE CURL::libcurl date::date-tz FastFloat::fast_float GEOS::geos_c nlohmann_json::nlohmann_json
          PkgConfig::Lerc PkgConfig::libdeflate PkgConfig::libpng PkgConfig::libwebp GIF::GIF
          Freetype::Freetype Fontconfig::Fontconfig ${sqlite3_library} Threads::Threads)
target_precompile_headers(terrain_core PRIVATE ${common_headers})
unite_by_folder(terrain_core)

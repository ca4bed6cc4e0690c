find_package(Boost CONFIG REQUIRED COMPONENTS unit_test_framework)

file(GLOB_RECURSE core_tests CONFIGURE_DEPENDS core/*.cpp)
add_executable(core_tests ${core_tests})
set_source_files_properties(core/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(core_tests PRIVATE terrain_core Boost::unit_test_framework PkgConfig::libdeflate)
target_precompile_headers(core_tests PRIVATE ${common_headers})

# The fuzzer's targets, on seeded mutations. Some need GDAL, which the core's tests do without.
add_library(parsers OBJECT fuzz/tileset_parsers.cpp fuzz/scene_parsers.cpp)
target_link_libraries(parsers PUBLIC terrain_core)
add_executable(parser_tests fuzz/parsers_test.cpp)
target_link_libraries(parser_tests PRIVATE parsers Boost::unit_test_framework)
if(CORE_ONLY)
  target_compile_definitions(parsers PUBLIC CORE_ONLY)
  add_test(NAME core COMMAND core_tests)
  add_test(NAME parsers COMMAND parser_tests)
  if(TARGET_ROOT)
    add_subdirectory(portability)
  endif()
  return()
endif()
target_sources(parsers PRIVATE fuzz/gdal_parsers.cpp)
target_link_libraries(parsers PUBLIC terrain_gdal)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
set(TEST_PRELOAD "" CACHE STRING "Libraries to load before any other in the tests, for a sanitizer")
set(environment
  GDAL_DRIVER_PATH=path_list_prepend:${PROJECT_BINARY_DIR}/gdalplugins
  PYTHONPATH=path_list_prepend:${PROJECT_BINARY_DIR}/python
  PATH=path_list_prepend:${PROJECT_BINARY_DIR}/bin
  PROJ_NETWORK=set:OFF no_proxy=set:127.0.0.1)
if(TEST_PRELOAD)
  # Python and GDAL keep memory until they end, and lock in ways that a sanitizer cannot see.
  list(APPEND environment "LD_PRELOAD=set:${TEST_PRELOAD}"
    ASAN_OPTIONS=set:detect_leaks=0:allocator_may_return_null=1:exitcode=66 UBSAN_OPTIONS=set:exitcode=66
    TSAN_OPTIONS=set:halt_on_error=1:ignore_noninstrumented_modules=1:detect_deadlocks=0)
endif()

# These use the product as its users do: through GDAL's programs and bindings.
function(add_pytest name)
  add_test(NAME ${name} COMMAND Python3::Interpreter -m pytest -q -rs -p no:cacheprovider ${ARGN}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_property(TEST ${name} PROPERTY ENVIRONMENT_MODIFICATION ${environment})
endfunction()
if(TEST_PRELOAD MATCHES tsan)
  add_test(NAME core COMMAND core_tests --run_test=cache,workers,view_pipeline)
  add_pytest(threads --capture=sys -k "not fork" gdal_driver/test_concurrency.py gdal_driver/test_reading.py)
  # The layers that sum the whole sky share their threads with sun-hours, and take many minutes here.
  add_pytest(shared_work --capture=sys
    -k "(threads or lone or closing or crowded) and not (sky-view or irradiation)"
    gdal_driver/scene gdal_driver/test_http.py)
else()
  add_test(NAME core COMMAND core_tests)
  add_test(NAME parsers COMMAND parser_tests)
  add_pytest(reading gdal_driver --ignore=gdal_driver/writer --ignore=gdal_driver/scene)
  add_pytest(plugin plugin)
  set(mosaic_tests gdal_driver/writer/test_many_sources.py gdal_driver/writer/test_updates.py)
  list(TRANSFORM mosaic_tests PREPEND --ignore= OUTPUT_VARIABLE without_mosaics)
  add_pytest(writer gdal_driver/writer ${without_mosaics})
  add_pytest(mosaics ${mosaic_tests})
  add_pytest(scene gdal_driver/scene)
endif()
if(NOT TEST_PRELOAD)
  add_pytest(layout test_layout.py)
  add_pytest(baseline test_baseline.py)  # A sanitizer's build has no AVX2 code to compare.
  add_pytest(conformance conformance)  # Its time goes to Node.
  set_property(TEST conformance PROPERTY COST 100)
endif()

pkg_check_modules(osmesa QUIET IMPORTED_TARGET osmesa)
if(osmesa_FOUND)
  add_executable(llvmpipe EXCLUDE_FROM_ALL benchmarks/llvmpipe.cpp)
  target_link_libraries(llvmpipe PRIVATE terrain_core PkgConfig::osmesa)
  set_target_properties(llvmpipe PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endif()

# For Clang, with -fsanitize=fuzzer-no-link among the flags.
add_executable(fuzzer EXCLUDE_FROM_ALL fuzz/fuzzer.cpp)
target_link_libraries(fuzzer PRIVATE parsers)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)

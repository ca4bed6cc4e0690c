find_package(Boost CONFIG REQUIRED COMPONENTS unit_test_framework)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

file(GLOB_RECURSE core_tests CONFIGURE_DEPENDS core/*.cpp)
add_executable(core_tests ${core_tests})
target_link_libraries(core_tests PRIVATE terrain_core Boost::unit_test_framework PkgConfig::libdeflate)
add_test(NAME core COMMAND core_tests)

# These use the product as its users do: through GDAL's programs and bindings.
foreach(suite conformance gdal_driver plugin)
  add_test(NAME ${suite} COMMAND Python3::Interpreter -m pytest -q -rs -p no:cacheprovider ${suite}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_property(TEST ${suite} PROPERTY ENVIRONMENT_MODIFICATION
    GDAL_DRIVER_PATH=path_list_prepend:${PROJECT_BINARY_DIR}/gdalplugins
    PYTHONPATH=path_list_prepend:${PROJECT_BINARY_DIR}/python
    PATH=path_list_prepend:${PROJECT_BINARY_DIR}/bin
    PROJ_NETWORK=set:OFF no_proxy=set:127.0.0.1)
endforeach()

pkg_check_modules(osmesa QUIET IMPORTED_TARGET osmesa)
if(osmesa_FOUND)
  add_executable(llvmpipe EXCLUDE_FROM_ALL benchmarks/llvmpipe.cpp)
  target_link_libraries(llvmpipe PRIVATE terrain_core PkgConfig::osmesa)
  set_target_properties(llvmpipe PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endif()

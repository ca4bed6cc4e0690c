# Builds Boost.Test from its headers in TARGET_ROOT, since its C++ interface ties a built one to its
# own standard library.
file(CONFIGURE OUTPUT boost_test.cpp CONTENT "#include <boost/test/included/unit_test.hpp>\n")
add_library(boost_test STATIC ${CMAKE_CURRENT_BINARY_DIR}/boost_test.cpp)
add_library(Boost::unit_test_framework ALIAS boost_test)
target_include_directories(boost_test SYSTEM PUBLIC ${TARGET_ROOT}/usr/include)
target_compile_options(boost_test PRIVATE -w)
# Older releases use std::unary_function, which libc++ has removed.
target_compile_definitions(boost_test PUBLIC BOOST_NO_CXX98_FUNCTION_BASE)

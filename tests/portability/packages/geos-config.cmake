# Describes the import library that `windows_root` in roots.sh makes for GEOS.
add_library(GEOS::geos_c INTERFACE IMPORTED)
target_include_directories(GEOS::geos_c INTERFACE ${TARGET_ROOT}/usr/include)
target_link_libraries(GEOS::geos_c INTERFACE ${TARGET_ROOT}/usr/lib/libgeos_c.dll.a)

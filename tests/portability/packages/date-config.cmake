# Builds the library of time zones from its source in TARGET_ROOT, since its C++ interface ties a
# built one to its own standard library.
add_library(date_tz STATIC ${TARGET_ROOT}/date/src/tz.cpp)
add_library(date::date-tz ALIAS date_tz)
target_include_directories(date_tz SYSTEM PUBLIC ${TARGET_ROOT}/date/include)
target_compile_definitions(date_tz
  PUBLIC ONLY_C_LOCALE=1 HAS_REMOTE_API=0 USE_OS_TZDB=$<NOT:$<BOOL:${WIN32}>>)
target_compile_options(date_tz PRIVATE -O0 -w)

cmake_minimum_required(VERSION 3.22)
project(clrtap VERSION 0.1.0 LANGUAGES CXX)

option(CLRTAP_TOOLS "Also build the programs that the system tests and benchmarks use" OFF)
option(CLRTAP_UNIT_TESTS "Build the unit tests instead of the daemon" OFF)
option(CLRTAP_FUZZ "Build the libFuzzer targets instead of the daemon; needs Clang" OFF)
option(CLRTAP_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(CLRTAP_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers
  $<$<BOOL:${CLRTAP_WERROR}>:-Werror>)
# A unity build makes each source file an included one, which GCC then takes for a header.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
add_link_options(LINKER:--as-needed)
if(CLRTAP_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()

include(cmake/dependencies.cmake)

# The same place under the build folder and under any prefix, so the program finds it from its own
# path. UST 2.12 is what .NET links to, and needs no bridge.
if(UST_VERSION VERSION_GREATER_EQUAL 2.13)
  set(BRIDGE_DIRECTORY lib/clrtap)
  add_subdirectory(lib/bridge)
endif()

include(cmake/layers.cmake)
add_subdirectory(lib EXCLUDE_FROM_ALL)
get_property(layers GLOBAL PROPERTY LAYERS)
if(CLRTAP_UNIT_TESTS OR CLRTAP_FUZZ)
  add_subdirectory(daemon EXCLUDE_FROM_ALL)
else()
  add_subdirectory(daemon)
endif()
add_subdirectory(tests)
include(cmake/install.cmake OPTIONAL)

# add_layer(FOLDER [USES FOLDER...] [LIBRARIES LIBRARY...])
#
# Makes a library of the sources in a folder of lib/, named like its path with _ for /. The build
# fails if one of its files includes a folder that USES does not list. Every folder may use base.
# USES may list only folders that have been added before, so there can be no cycle.
function(add_layer folder)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "USES;LIBRARIES")
  string(REPLACE / _ name ${folder})
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  file(GLOB headers CONFIGURE_DEPENDS ${folder}/*.hpp)

  add_custom_command(OUTPUT ${name}.checked DEPENDS ${sources} ${headers} ${CMAKE_CURRENT_LIST_FILE}
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/${folder}
      "-DALLOWED=base;${folder};${layer_USES}"
      -P ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/check_includes.cmake
    COMMAND ${CMAKE_COMMAND} -E touch ${name}.checked VERBATIM)
  add_library(${name} STATIC ${sources} ${name}.checked)
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE CXX)  # It may have only headers.

  # Only the bridge's status.hpp is used, and its libraries are for apps.
  list(REMOVE_ITEM layer_USES bridge)
  list(TRANSFORM layer_USES REPLACE / _)
  get_property(earlier GLOBAL PROPERTY LAYERS)
  foreach(used ${layer_USES})
    if(NOT used IN_LIST earlier)
      message(FATAL_ERROR "${folder} uses ${used}, which must be added before it")
    endif()
  endforeach()
  if(NOT name STREQUAL base)
    target_link_libraries(${name} PUBLIC base ${layer_USES})
  endif()
  target_link_libraries(${name} PRIVATE ${layer_LIBRARIES})
  set_property(GLOBAL APPEND PROPERTY LAYERS ${name})
  include(${folder}/generated.cmake OPTIONAL)
endfunction()

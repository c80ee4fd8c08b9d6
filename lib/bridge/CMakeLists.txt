# Both libraries are loaded into monitored apps, so they carry no C++ runtime.
function(add_bridge_library target file_name ust_library)
  add_library(${target} SHARED ${ARGN})
  find_library(${target}_ust ${ust_library} HINTS ${UST_LIBRARY_DIRS} REQUIRED)
  get_filename_component(ust_directory ${${target}_ust} DIRECTORY)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/lib)
  target_include_directories(${target} SYSTEM PRIVATE ${UST_INCLUDE_DIRS})
  target_compile_options(${target} PRIVATE
    -fno-exceptions -fno-rtti -fno-strict-aliasing -fno-sanitize=all -U_GLIBCXX_ASSERTIONS)
  target_link_libraries(${target} PRIVATE ${${target}_ust})
  # nodelete: UST keeps pointers into the bridge. The RUNPATH keeps a runtime's own RPATH from
  # choosing another UST.
  target_link_options(${target} PRIVATE -fno-sanitize=all
    LINKER:-z,nodelete,-z,now,-z,defs,--as-needed,--enable-new-dtags,-rpath,${ust_directory})
  set_target_properties(${target} PROPERTIES
    PREFIX lib OUTPUT_NAME ${file_name} SUFFIX .so.0
    CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON UNITY_BUILD OFF
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${BRIDGE_DIRECTORY})
  install(TARGETS ${target} LIBRARY DESTINATION ${BRIDGE_DIRECTORY})
endfunction()

add_bridge_library(bridge_provider lttng-ust lttng-ust provider.cpp)
add_bridge_library(bridge_tracepoint lttng-ust-tracepoint lttng-ust-tracepoint
  call_sites.cpp firing.cpp)

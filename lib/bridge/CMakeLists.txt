# Both libraries are loaded into monitored apps, so they carry no C++ runtime.
function(add_bridge_library target file_name search_path)
  add_library(${target} SHARED ${ARGN})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/lib)
  target_include_directories(${target} SYSTEM PRIVATE ${UST_INCLUDE_DIRS})
  target_compile_options(${target} PRIVATE
    -fno-exceptions -fno-rtti -fno-strict-aliasing -fno-sanitize=all -U_GLIBCXX_ASSERTIONS)
  # nodelete: UST keeps pointers into the bridge, and a thread runs in it. The RUNPATH keeps a
  # runtime's own RPATH from choosing another UST.
  target_link_options(${target} PRIVATE -fno-sanitize=all
    LINKER:-z,nodelete,-z,now,-z,defs,--as-needed,--enable-new-dtags)
  set_target_properties(${target} PROPERTIES
    PREFIX lib OUTPUT_NAME ${file_name} SUFFIX .so.0
    INSTALL_RPATH ${search_path} BUILD_WITH_INSTALL_RPATH ON
    CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON UNITY_BUILD OFF
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${BRIDGE_DIRECTORY})
  install(TARGETS ${target} LIBRARY DESTINATION ${BRIDGE_DIRECTORY})
endfunction()

# UST is not linked: the bridge loads it once that is safe.
find_library(UstLibrary lttng-ust HINTS ${UST_LIBRARY_DIRS} REQUIRED)
get_filename_component(ust_directory ${UstLibrary} DIRECTORY)
add_bridge_library(bridge_tracepoint lttng-ust-tracepoint ${ust_directory}
  call_sites.cpp connection.cpp descriptors.cpp entry_points.cpp firing.cpp heartbeat.cpp
  patience.cpp providers.cpp runtime_image.cpp session_daemon.cpp system.cpp trace_clock.cpp
  tracer.cpp ust.cpp wait_file.cpp wait_guard.cpp watcher.cpp)
target_link_libraries(bridge_tracepoint PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
add_bridge_library(bridge_provider lttng-ust $ORIGIN provider_entry_points.cpp)
target_link_libraries(bridge_provider PRIVATE bridge_tracepoint)

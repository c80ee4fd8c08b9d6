# The folders from the bottom up, each with those that it may include. See cmake/layers.cmake.
add_layer(base LIBRARIES spdlog::spdlog PkgConfig::Re2)
add_layer(config LIBRARIES PkgConfig::YamlCpp PkgConfig::Re2)
add_layer(net USES config LIBRARIES PkgConfig::Deflate PkgConfig::Crypt OpenSSL::SSL)
add_layer(clr)
add_layer(metrics USES clr)
add_layer(inspect USES bridge config clr metrics LIBRARIES PkgConfig::Re2)
add_layer(collectors USES clr metrics inspect)
add_layer(sources USES clr metrics)
set_target_properties(sources PROPERTIES LINKER_LANGUAGE CXX) # It has only headers.
add_layer(process USES config clr metrics inspect collectors sources)
add_layer(sources/ctf LIBRARIES taocpp::pegtl)
add_layer(sources/lttng/relay USES config LIBRARIES PkgConfig::Re2)
add_layer(sources/lttng/live USES bridge net clr sources/ctf sources/lttng/relay)
add_layer(sources/lttng/control USES bridge clr inspect sources/lttng/relay LIBRARIES
  PkgConfig::LttngCtl ${CMAKE_DL_LIBS})
add_layer(sources/lttng/delivery USES inspect sources/lttng/live sources/lttng/control)
add_layer(sources/lttng USES net sources sources/lttng/relay sources/lttng/live sources/lttng/control
  sources/lttng/delivery)
add_layer(sources/eventpipe USES config clr inspect sources)
add_layer(sources/recording USES clr inspect sources/ctf sources/eventpipe LIBRARIES
  PkgConfig::Babeltrace PkgConfig::Archive)
add_layer(sources/central USES config net inspect sources sources/lttng/relay sources/lttng/live
  sources/lttng/control)
add_layer(replay USES metrics collectors process sources/recording)
add_layer(export USES net metrics)
add_layer(export/prometheus USES config export metrics LIBRARIES ${PrometheusCore})
add_layer(export/graphite USES config export metrics)
add_layer(incidents USES config clr metrics inspect collectors process sources/ctf
  sources/lttng/relay sources/lttng/live sources/recording replay)
add_layer(views USES net metrics collectors process export/graphite incidents)
add_layer(daemon_config USES config net process sources/lttng/relay sources/eventpipe
  sources/central export/prometheus export/graphite incidents)
add_layer(doctor USES net clr inspect collectors process sources/lttng/relay sources/lttng/control
  sources/lttng/delivery daemon_config LIBRARIES PkgConfig::Re2)

target_link_libraries(base PUBLIC fmt::fmt Boost::headers Threads::Threads)
target_include_directories(base PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(base SYSTEM PRIVATE ${ProtozeroHeaders})
target_compile_definitions(base PUBLIC
  BOOST_ASIO_SEPARATE_COMPILATION BOOST_ASIO_NO_DEPRECATED CLRTAP_VERSION="${PROJECT_VERSION}")
set_source_files_properties(base/json.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# What is installed besides the program and the bridge, which their own folders install.
install(FILES systemd/clrtap.sysusers DESTINATION lib/sysusers.d RENAME clrtap.conf)
install(FILES completion/clrtap.bash DESTINATION share/bash-completion/completions RENAME clrtap)
install(FILES README.md DESTINATION share/doc/clrtap)
install(DIRECTORY docs DESTINATION share/doc/clrtap PATTERN *.py EXCLUDE)
install(DIRECTORY deploy/carbon deploy/grafana deploy/kubernetes deploy/prometheus
  DESTINATION share/clrtap PATTERN compose-* EXCLUDE)
install(DIRECTORY deploy/incident-commands DESTINATION share/clrtap USE_SOURCE_PERMISSIONS)
install(PROGRAMS deploy/docker/prepare-app.sh DESTINATION share/clrtap)
install(DIRECTORY grafana-dashboards/graphite grafana-dashboards/prometheus
  DESTINATION share/clrtap/grafana-dashboards)

# The rest names the prefix, which `cmake --install --prefix` may still change.
install(CODE "
  set(source [[${PROJECT_SOURCE_DIR}]])
  set(build [[${PROJECT_BINARY_DIR}]])
  set(version [[${PROJECT_VERSION}]])
  include([[${CMAKE_CURRENT_LIST_DIR}/install_generated.cmake]])")

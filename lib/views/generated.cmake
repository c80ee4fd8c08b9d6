# Embeds the page's files, and the distribution's copy of the chart library, in the program.
find_file(DYGRAPH_SCRIPT dygraph.min.js PATHS /usr/share/javascript/dygraphs /usr/share/dygraphs
  DOC "dygraphs 2.2, from the package libjs-dygraphs" REQUIRED)
file(GLOB page_files CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/assets/*)

set(type.html "text/html; charset=utf-8")
set(type.css "text/css; charset=utf-8")
set(type.js "text/javascript; charset=utf-8")
set(type.svg "image/svg+xml")

set(entries "")
foreach(file ${page_files} ${DYGRAPH_SCRIPT})
  cmake_path(GET file FILENAME path)
  cmake_path(GET file EXTENSION LAST_ONLY extension)
  string(REPLACE index.html "" path ${path})
  file(READ ${file} hex HEX)
  string(LENGTH "${hex}" digits)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${hex}")
  string(APPEND entries "{\"/${path}\", \"${type${extension}}\", {\"${bytes}\", ${digits} / 2}},\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
endforeach()
file(CONFIGURE OUTPUT page/page_assets.inc CONTENT "@entries@" @ONLY)
target_include_directories(views PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/page)

# What cmake --install and cpack hold. All of it still works after the prefix is moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/weft)
set(pc_folder ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
file(RELATIVE_PATH pc_to_headers ${pc_folder} ${CMAKE_INSTALL_FULL_INCLUDEDIR})

# `requires` names the pkg-config modules of Weft's that users of this library call too, and `uses`
# those that only the library calls. Further arguments are flags for libraries that have no module.
function(weft_install target export description requires uses)
  set_target_properties(${target} PROPERTIES INSTALL_RPATH $ORIGIN)
  install(TARGETS ${target} EXPORT ${export} INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  string(JOIN " " flags ${ARGN} -pthread -lm)
  if(BUILD_SHARED_LIBS)
    set(private_fields "Requires.private: ${uses}\nLibs.private: ${flags}")
  else() # so that a static library links with or without --static
    string(STRIP "${requires} ${uses}" requires)
    set(system_libraries " ${flags}")
  endif()
  string(REPLACE _ - name ${target})
  configure_file(cmake/weft.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

weft_install(weft_jobs weft-targets "Weft's worker pool" "" ck)
weft_install(weft weft-targets "${PROJECT_DESCRIPTION}" "weft-jobs = ${PROJECT_VERSION}" "")
install(EXPORT weft-targets NAMESPACE weft:: DESTINATION ${package_folder})
set(debian_packages libck-dev pkg-config)

if(TARGET weft_json)
  weft_install(weft_json weft-json-targets "JSON scenes for Weft" "weft = ${PROJECT_VERSION}" jansson)
  install(EXPORT weft-json-targets NAMESPACE weft:: DESTINATION ${package_folder})
  list(APPEND debian_packages libjansson-dev)
endif()

if(TARGET weft_data)
  weft_install(weft_data weft-data-targets "Data in and out for Weft" "weft = ${PROJECT_VERSION}" "" -lcsv)
  install(EXPORT weft-data-targets NAMESPACE weft:: DESTINATION ${package_folder})
  list(APPEND debian_packages libcsv-dev)

  file(RELATIVE_PATH command_to_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_target_properties(weft_command PROPERTIES INSTALL_RPATH $ORIGIN/${command_to_libraries})
  install(TARGETS weft_command)
endif()

configure_file(cmake/weft-config.cmake.in weft-config.cmake @ONLY)
write_basic_package_version_file(weft-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/weft-config.cmake ${PROJECT_BINARY_DIR}/weft-config-version.cmake
  DESTINATION ${package_folder})
install(DIRECTORY include/weft TYPE INCLUDE)
install(FILES LICENSE README.md DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/weft)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/weft)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB TGZ)
  set(CPACK_PACKAGE_CONTACT "The Weft authors")
  set(CPACK_DEBIAN_PACKAGE_NAME libweft-dev)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
  list(JOIN debian_packages ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
  set(CPACK_SOURCE_IGNORE_FILES /\\\\.git/ /build/)
  include(CPack)
endif()

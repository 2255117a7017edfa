# What cmake --install and cpack hold. All of it still works after the prefix is moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/weft)
set(pc_folder ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
file(RELATIVE_PATH pc_to_headers ${pc_folder} ${CMAKE_INSTALL_FULL_INCLUDEDIR})

# It builds all that is installed, and nothing else.
add_custom_target(weft_installed)

# Installs a library with its pkg-config file.
#   REQUIRES  the pkg-config modules that its users call too
#   USES      those that only the library calls
#   LIBS      flags for libraries that have no module
#   DEBIAN    the packages that a user's build needs
function(weft_install target export description)
  cmake_parse_arguments(PARSE_ARGV 3 "" "" "" "REQUIRES;USES;LIBS;DEBIAN")
  add_dependencies(weft_installed ${target})
  set_target_properties(${target} PROPERTIES INSTALL_RPATH $ORIGIN)
  install(TARGETS ${target} EXPORT ${export} INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  set_property(GLOBAL APPEND PROPERTY WEFT_DEBIAN_PACKAGES ${_DEBIAN})

  string(JOIN " " flags ${_LIBS} -pthread -lm)
  if(BUILD_SHARED_LIBS)
    string(JOIN " " requires ${_REQUIRES})
    string(JOIN " " uses ${_USES})
    set(private_fields "Requires.private: ${uses}\nLibs.private: ${flags}")
  else() # so that a static library links with or without --static
    string(JOIN " " requires ${_REQUIRES} ${_USES})
    set(system_libraries " ${flags}")
  endif()
  string(REPLACE _ - name ${target})
  configure_file(cmake/weft.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

# Installs weft::<part> if it is built, as a component of find_package. It takes the options above, and
#   FIND  code for weft-config.cmake, which makes the targets that the library links and sets
#         weft_linkable. A shared library does without it, unless FIND_ALWAYS is given.
function(weft_install_part part description)
  if(NOT TARGET weft_${part})
    return()
  endif()
  cmake_parse_arguments(PARSE_ARGV 2 "" FIND_ALWAYS FIND "REQUIRES;USES;LIBS;DEBIAN")
  weft_install(weft_${part} weft-${part}-targets "${description}"
    REQUIRES "weft = ${PROJECT_VERSION}" ${_REQUIRES} USES ${_USES} LIBS ${_LIBS} DEBIAN ${_DEBIAN})
  install(EXPORT weft-${part}-targets NAMESPACE weft:: DESTINATION ${package_folder})
  if(BUILD_SHARED_LIBS AND NOT _FIND_ALWAYS)
    set(_FIND "set(weft_linkable TRUE)")
  endif()
  list(JOIN _DEBIAN " " packages)
  configure_file(cmake/weft-part.cmake.in weft-${part}-part.cmake @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/weft-${part}-part.cmake DESTINATION ${package_folder})
endfunction()

weft_install(weft_jobs weft-targets "Weft's worker pool" USES ck DEBIAN libck-dev pkg-config)
weft_install(weft weft-targets "${PROJECT_DESCRIPTION}" REQUIRES "weft-jobs = ${PROJECT_VERSION}")
install(TARGETS weft_reproducible EXPORT weft-targets)
install(EXPORT weft-targets NAMESPACE weft:: DESTINATION ${package_folder})

weft_install_part(json "JSON scenes for Weft" USES jansson DEBIAN libjansson-dev
  FIND "weft_find_module(WEFT_JANSSON jansson)")
weft_install_part(data "Data in and out for Weft" LIBS -lcsv DEBIAN libcsv-dev
  FIND "weft_find_plain_library(csv)")
# Its .pc file names no MPI, since MPI's own compiler, mpicc, brings that.
weft_install_part(mpi "Weft on many machines: compile with mpicc" DEBIAN libopenmpi-dev FIND_ALWAYS
  FIND "weft_find_mpi()")

if(TARGET weft_command)
  add_dependencies(weft_installed weft_command)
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
  get_property(debian_packages GLOBAL PROPERTY WEFT_DEBIAN_PACKAGES)
  list(JOIN debian_packages ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
  # dpkg-shlibdeps adds what the command and any shared libraries need to run.
  find_program(WEFT_SHLIBDEPS dpkg-shlibdeps)
  if(WEFT_SHLIBDEPS)
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  endif()
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ${BUILD_SHARED_LIBS})
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY >=)
  set(CPACK_SOURCE_IGNORE_FILES /\\\\.git/ /build/)
  include(CPack)
endif()

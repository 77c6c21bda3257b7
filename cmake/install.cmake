include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/thrust_ext)

install(DIRECTORY thrust_ext TYPE INCLUDE USE_SOURCE_PERMISSIONS)
install(TARGETS thrust_ext thrust_ext_drop_in EXPORT thrust_ext-targets)
install(EXPORT thrust_ext-targets NAMESPACE thrust_ext:: DESTINATION ${package_dir})

# The command finds the headers by their path from its own folder.
file(RELATIVE_PATH headers_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
file(READ bin/thrust-ext command)
string(REPLACE "/ \"..\"" "/ \"${headers_from_bin}\"" command "${command}")
file(CONFIGURE OUTPUT thrust-ext CONTENT "@command@" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS bin/thrust-ext)
install(PROGRAMS ${PROJECT_BINARY_DIR}/thrust-ext TYPE BIN)

write_basic_package_version_file(thrust_ext-config-version.cmake
  COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(FILES
  cmake/thrust_ext-cccl.cmake
  cmake/thrust_ext-config.cmake
  cmake/thrust_ext-dependencies.cmake
  ${PROJECT_BINARY_DIR}/thrust_ext-config-version.cmake
  DESTINATION ${package_dir})

# One .pc file for each system. Their paths are relative to the file, where they can be, so the package can move.
set(pkgconfig_dir ${CMAKE_INSTALL_DATADIR}/pkgconfig)
if(IS_ABSOLUTE "${CMAKE_INSTALL_INCLUDEDIR}" OR IS_ABSOLUTE "${pkgconfig_dir}")
  set(pc_includedir ${CMAKE_INSTALL_FULL_INCLUDEDIR})
else()
  file(RELATIVE_PATH pc_includedir /${pkgconfig_dir} /${CMAKE_INSTALL_INCLUDEDIR})
  string(PREPEND pc_includedir "\${pcfiledir}/")
endif()
set(pc_flags_omp -fopenmp)
foreach(system "" cpp tbb omp)
  set(pc_flags ${pc_flags_${system}})
  string(REGEX REPLACE "-$" "" pc_name thrust_ext-${system})
  string(TOUPPER "${system}" pc_system)
  string(REGEX REPLACE ".+" "-DTHRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_\\0" pc_define "${pc_system}")
  string(REGEX MATCH tbb pc_requires "${system}")
  configure_file(cmake/thrust_ext.pc.in ${pc_name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${pc_name}.pc DESTINATION ${pkgconfig_dir})
endforeach()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME thrust_ext-${PROJECT_VERSION})
  include(CPack)
endif()

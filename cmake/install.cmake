include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/thrust_ext)

install(DIRECTORY thrust_ext TYPE INCLUDE)
install(TARGETS thrust_ext thrust_ext_drop_in EXPORT thrust_ext-targets)
install(EXPORT thrust_ext-targets NAMESPACE thrust_ext:: DESTINATION ${package_dir})

write_basic_package_version_file(thrust_ext-config-version.cmake
  COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(FILES
  cmake/thrust_ext-config.cmake
  cmake/thrust_ext-dependencies.cmake
  ${PROJECT_BINARY_DIR}/thrust_ext-config-version.cmake
  DESTINATION ${package_dir})

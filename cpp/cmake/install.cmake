# The library, its headers, and the files behind find_package(entrospan CONFIG).
include(CMakePackageConfigHelpers)

set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/entrospan)
install(TARGETS entrospan EXPORT entrospan-targets)
install(DIRECTORY cpp/include/entrospan TYPE INCLUDE)
install(EXPORT entrospan-targets NAMESPACE entrospan:: DESTINATION ${config_dir})
install(FILES LICENSE THIRD_PARTY_NOTICES.md DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/entrospan)
write_basic_package_version_file(entrospan-config-version.cmake COMPATIBILITY SameMinorVersion)
install(
  FILES cpp/cmake/entrospan-config.cmake ${PROJECT_BINARY_DIR}/entrospan-config-version.cmake
  DESTINATION ${config_dir}
)

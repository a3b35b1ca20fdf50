# Installation, as a CMake package, a pkg-config file and an archive. All three can be moved.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(topn_package_dir ${CMAKE_INSTALL_DATADIR}/cmake/topn)

install(DIRECTORY include/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/topn)
install(TARGETS topn EXPORT topn INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT topn NAMESPACE topn:: FILE topn-targets.cmake DESTINATION ${topn_package_dir})

write_basic_package_version_file(${PROJECT_BINARY_DIR}/topn-config-version.cmake
  COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(FILES cmake/topn-config.cmake ${PROJECT_BINARY_DIR}/topn-config-version.cmake
  DESTINATION ${topn_package_dir})

file(RELATIVE_PATH topn_pc_to_include
  ${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/topn.pc.in topn.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/topn.pc DESTINATION ${CMAKE_INSTALL_DATADIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME topn-${PROJECT_VERSION})
  include(CPack)
endif()

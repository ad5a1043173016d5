# Three components: the `program`, the core `library`, and the `bundle` of shared libraries that only the archive has.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME program)
set(bundleFolder lib/warplens)

# To leave room for this path, CMake would give the built program empty entries, which stand for the current folder.
set_target_properties(warplens PROPERTIES INSTALL_RPATH "$ORIGIN/../${bundleFolder}" INSTALL_RPATH_USE_LINK_PATH ON
                                          BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS warplens)
if(TARGET warplens-probe)
    install(TARGETS warplens-probe)
endif()

set(share ${CMAKE_INSTALL_DATADIR})
install(FILES warplens.desktop DESTINATION ${share}/applications)
install(FILES warplens.svg DESTINATION ${share}/icons/hicolor/scalable/apps)
install(FILES warplens.xml DESTINATION ${share}/mime/packages)
install(FILES ../README.md ../CHANGELOG.md TYPE DOC)
install(DIRECTORY ../docs TYPE DOC FILES_MATCHING PATTERN *.md PATTERN *.png)

set(fonts ${WARPLENS_FONT_regular} ${WARPLENS_FONT_bold} ${WARPLENS_FONT_mono})
foreach(script generated headers bundle)
    configure_file(${script}.cmake.in ${script}.cmake.configured @ONLY)
    file(GENERATE OUTPUT ${script}.cmake INPUT ${CMAKE_CURRENT_BINARY_DIR}/${script}.cmake.configured)
endforeach()
install(SCRIPT ${CMAKE_CURRENT_BINARY_DIR}/generated.cmake)

set(packageFolder ${CMAKE_INSTALL_LIBDIR}/cmake/warplens)
configure_package_config_file(warplens-config.cmake.in warplens-config.cmake INSTALL_DESTINATION ${packageFolder})
write_basic_package_version_file(warplens-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(TARGETS warplens_core EXPORT warplens-targets COMPONENT library INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT warplens-targets NAMESPACE warplens:: DESTINATION ${packageFolder} COMPONENT library)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/warplens-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/warplens-config-version.cmake
              ${PROJECT_SOURCE_DIR}/cmake/Findlibdeflate.cmake
        DESTINATION ${packageFolder} COMPONENT library)
install(SCRIPT ${CMAKE_CURRENT_BINARY_DIR}/headers.cmake COMPONENT library)

install(FILES qt.conf TYPE BIN COMPONENT bundle EXCLUDE_FROM_ALL)
install(FILES fonts.conf DESTINATION ${bundleFolder} COMPONENT bundle EXCLUDE_FROM_ALL)
install(SCRIPT ${CMAKE_CURRENT_BINARY_DIR}/bundle.cmake COMPONENT bundle EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_SOURCE_DIR}/components.cmake)
set(CPACK_PACKAGE_FILE_NAME warplens-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_CONTACT "The warplens developers")
set(CPACK_PACKAGE_DESCRIPTION "It draws which thread holds which element of a CuTe or Triton layout,
counts bank conflicts, steps through CUDA and SYCL kernels without a GPU,
and checks all that on one. Tracing needs NVRTC, from the CUDA Toolkit.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "qt6-qpa-plugins, qt6-wayland")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libfmt-dev, libdeflate-dev")
set(CPACK_SOURCE_GENERATOR "")
include(CPack)

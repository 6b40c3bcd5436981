include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/dovetail)
install(TARGETS dovetail)
install(TARGETS dovetail_all ${rooms} EXPORT dovetail)
install(EXPORT dovetail NAMESPACE dovetail:: FILE dovetail-targets.cmake DESTINATION ${package_folder})
configure_package_config_file(cmake/dovetail-config.cmake.in dovetail-config.cmake INSTALL_DESTINATION ${package_folder})
write_basic_package_version_file(dovetail-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/dovetail-config.cmake ${PROJECT_BINARY_DIR}/dovetail-config-version.cmake
        DESTINATION ${package_folder})

# The headers that dovetail.hpp and api/commands.hpp bring in. scripts/package-test.sh checks that none is missing.
set(header_folder ${CMAKE_INSTALL_INCLUDEDIR}/dovetail)
install(FILES api/dovetail.hpp DESTINATION ${header_folder})
install(FILES api/commands.hpp api/graph.hpp api/observer.hpp api/plan_options.hpp api/program.hpp api/run.hpp
              api/stepper.hpp api/study_options.hpp api/task.hpp DESTINATION ${header_folder}/api)
install(FILES executor/kernel.hpp executor/pass_counts.hpp DESTINATION ${header_folder}/executor)
install(FILES kernels/builtin.hpp DESTINATION ${header_folder}/kernels)
install(FILES report/formats.hpp report/report.hpp report/study.hpp DESTINATION ${header_folder}/report)
install(FILES workloads/buffer_files.hpp workloads/load.hpp DESTINATION ${header_folder}/workloads)
install(DIRECTORY model scheduler DESTINATION ${header_folder} FILES_MATCHING PATTERN *.hpp
        PATTERN verify EXCLUDE PATTERN advice EXCLUDE PATTERN policies EXCLUDE PATTERN search EXCLUDE)
install(FILES LICENSE README.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The dovetail project")
  set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Overlaps GPU copies and kernels, and predicts the time")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libfmt-dev, libsqlite3-dev, libyaml-cpp-dev, zlib1g-dev")
  set(CPACK_STRIP_FILES ON)
  include(CPack)
endif()

# `cmake --install`, and two Debian packages: the programs, and the libraries with their headers.
include(CMakePackageConfigHelpers)
set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Throng)

# Each component is exported apart, so that finding the core does not need gRPC.
function(throng_install_component component)
  foreach(name ${ARGN})
    set_target_properties(throng_${name} PROPERTIES EXPORT_NAME ${name})
    install(TARGETS throng_${name} EXPORT ${component} ARCHIVE COMPONENT libraries
            INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  endforeach()
  install(EXPORT ${component} NAMESPACE Throng:: DESTINATION ${config_folder} COMPONENT libraries)
endfunction()

throng_install_component(core core)
install(DIRECTORY core/include/ TYPE INCLUDE COMPONENT libraries PATTERN internal EXCLUDE)

if(TARGET throng_client)
  throng_install_component(client client grpc proto websocket)
  install(DIRECTORY clients/cpp/include/ ${PROJECT_BINARY_DIR}/proto/generated/
          TYPE INCLUDE COMPONENT libraries FILES_MATCHING PATTERN *.h)
  install(DIRECTORY proto/throng TYPE INCLUDE COMPONENT libraries)
  install(FILES proto/support/include/throng/proto/json.h
          DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/throng/proto COMPONENT libraries)
endif()

if(THRONG_BUILD_SERVER)
  install(TARGETS throng throngctl COMPONENT programs)
  install(DIRECTORY docs/maps docs/scenarios DESTINATION ${CMAKE_INSTALL_DATADIR}/throng COMPONENT programs)
endif()

write_basic_package_version_file(ThrongConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_LIST_DIR}/ThrongConfig.cmake
              ${PROJECT_BINARY_DIR}/ThrongConfigVersion.cmake
        DESTINATION ${config_folder} COMPONENT libraries)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Throng project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Headless crowd server for MMO and RTS backends")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PROGRAMS_PACKAGE_NAME throng)
set(CPACK_DEBIAN_PROGRAMS_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PROGRAMS_DESCRIPTION "The server, throng, and its client, throngctl.")
set(CPACK_DEBIAN_LIBRARIES_PACKAGE_NAME libthrong-dev)
set(CPACK_DEBIAN_LIBRARIES_DESCRIPTION "The simulation core and the C++ client, as static libraries.")
set(CPACK_DEBIAN_LIBRARIES_PACKAGE_DEPENDS "libabsl-dev, libhwy-dev, libtbb-dev")
string(JOIN ", " CPACK_DEBIAN_LIBRARIES_PACKAGE_RECOMMENDS
  libgrpc++-dev libprotobuf-dev libprotoc-dev protobuf-compiler protobuf-compiler-grpc
  libc-ares-dev libre2-dev libssl-dev pkg-config zlib1g-dev)
include(CPack)

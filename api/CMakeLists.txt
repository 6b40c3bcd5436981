dovetail_room(api FOLDERS offload study USES model scheduler executor workloads importers kernels report LINKS Threads::Threads
              HEADERS Boost::headers)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/dovetail.hpp ${PROJECT_BINARY_DIR}/include/api/dovetail/dovetail.hpp SYMBOLIC)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS DOVETAIL_VERSION="${PROJECT_VERSION}")
if(DOVETAIL_HAS_CUDA)
  target_link_libraries(dovetail_api PRIVATE CUDA::cudart_static)
endif()

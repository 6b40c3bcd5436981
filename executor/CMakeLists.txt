dovetail_room(executor FOLDERS cpu calibration USES model LINKS Threads::Threads ${CMAKE_DL_LIBS})
if(DOVETAIL_HAS_CUDA)
  set_source_files_properties(cuda/shared_library.cpp PROPERTIES COMPILE_DEFINITIONS
                              DOVETAIL_CUDA_LIBRARIES="${CUDAToolkit_LIBRARY_DIR}")
endif()

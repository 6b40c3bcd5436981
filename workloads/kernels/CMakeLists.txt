dovetail_room(kernels USES model executor LINKS Boost::headers Eigen3::Eigen)
# GCC vectorises loops of unknown length only from -O3 on.
target_compile_options(dovetail_kernels PRIVATE $<$<AND:$<CONFIG:Release>,$<COMPILE_LANGUAGE:CXX>>:-O3>)
find_package(OpenMP QUIET)
if(OpenMP_CXX_FOUND)
  target_link_libraries(dovetail_kernels PRIVATE OpenMP::OpenMP_CXX)
endif()

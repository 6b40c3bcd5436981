dovetail_room(kernels USES model executor LINKS Boost::headers Eigen3::Eigen)
# GCC vectorises loops of unknown length only from -O3 on.
target_compile_options(dovetail_kernels PRIVATE $<$<AND:$<CONFIG:Release>,$<COMPILE_LANGUAGE:CXX>>:-O3>)

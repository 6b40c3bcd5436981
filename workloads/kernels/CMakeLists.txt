dovetail_room(kernels USES model executor LINKS Eigen3::Eigen)

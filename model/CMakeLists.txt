dovetail_room(model LINKS Boost::headers Eigen3::Eigen)

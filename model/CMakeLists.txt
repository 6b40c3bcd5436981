dovetail_room(model FOLDERS verify LINKS Boost::headers Eigen3::Eigen)

dovetail_room(model FOLDERS verify HEADERS Boost::headers Eigen3::Eigen)

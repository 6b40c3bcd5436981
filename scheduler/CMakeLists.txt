dovetail_room(scheduler FOLDERS policies movement USES model LINKS Boost::headers Threads::Threads)

dovetail_room(scheduler FOLDERS advice bounds lowering movement orders packing policies problem search USES model HEADERS Boost::headers)

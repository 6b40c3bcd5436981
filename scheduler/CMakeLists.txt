dovetail_room(scheduler FOLDERS movement policies search USES model HEADERS Boost::headers)

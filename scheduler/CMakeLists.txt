dovetail_room(scheduler FOLDERS movement policies search USES model LINKS Boost::headers)

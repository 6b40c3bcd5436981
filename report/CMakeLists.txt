dovetail_room(report FOLDERS recipe USES model HEADERS Boost::headers nlohmann_json::nlohmann_json)

file(GLOB page_files CONFIGURE_DEPENDS page/*)
dovetail_embed(dovetail_report page_files.inc ${page_files})

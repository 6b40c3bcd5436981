dovetail_room(report USES model LINKS nlohmann_json::nlohmann_json)

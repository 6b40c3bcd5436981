dovetail_room(workloads USES model LINKS yaml-cpp nlohmann_json::nlohmann_json)
add_subdirectory(kernels)

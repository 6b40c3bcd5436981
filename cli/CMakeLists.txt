file(GLOB sources CONFIGURE_DEPENDS *.cpp study/*.cpp)
add_executable(dovetail ${sources})
target_link_libraries(dovetail PRIVATE dovetail::dovetail dovetail_kernels dovetail_report CLI11::CLI11 fmt::fmt Threads::Threads)
set_source_files_properties(parse.cpp PROPERTIES COMPILE_OPTIONS -O0) # CLI11 is slow to optimise, and runs once
set_source_files_properties(command.cpp PROPERTIES COMPILE_DEFINITIONS DOVETAIL_VERSION="${PROJECT_VERSION}")
dovetail_warnings(dovetail)

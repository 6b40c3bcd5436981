# Each NAME.cpp is one program, bench_NAME.
file(GLOB benchmarks CONFIGURE_DEPENDS *.cpp)
foreach(source ${benchmarks})
  cmake_path(GET source STEM name)
  add_executable(bench_${name} ${source})
  target_link_libraries(bench_${name} PRIVATE dovetail::dovetail fmt::fmt)
  target_include_directories(bench_${name} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  dovetail_warnings(bench_${name})
endforeach()

foreach(name first loops inference heuristic stepping)
  add_executable(example_${name} ${name}.cpp)
  target_link_libraries(example_${name} PRIVATE dovetail::dovetail)
  dovetail_warnings(example_${name})
  add_test(NAME example_${name} COMMAND example_${name} cpu)
endforeach()

# WILL_FAIL accepts an exit status, and not an abort.
add_test(NAME example_loops_without_a_device COMMAND example_loops cuda)
set_tests_properties(example_loops_without_a_device PROPERTIES WILL_FAIL ON ENVIRONMENT CUDA_VISIBLE_DEVICES=-1)

target_compile_definitions(example_inference PRIVATE HAS_CUBLAS=$<BOOL:${DOVETAIL_HAS_CUDA}>)
if(DOVETAIL_HAS_CUDA)
  find_library(CUBLAS_LIBRARY cublas HINTS ${DOVETAIL_CUDA_LIBRARIES} REQUIRED)
  target_link_libraries(example_inference PRIVATE ${CUBLAS_LIBRARY})
  target_include_directories(example_inference SYSTEM PRIVATE ${DOVETAIL_CUDA_HEADERS})
  # Task::for_each makes a kernel of a lambda where nvcc compiles the file.
  set_source_files_properties(first.cpp loops.cpp heuristic.cpp stepping.cpp
                              PROPERTIES LANGUAGE CUDA COMPILE_OPTIONS --extended-lambda)
endif()

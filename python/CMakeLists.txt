# pip builds this through pyproject.toml. scripts/test.sh builds it in place, and so can you, with a Python that has
# requirements-dev.txt, and for dovetail.torch requirements-torch.txt:
#
#   cmake -B build -DDOVETAIL_PYTHON=ON -DPython_EXECUTABLE=$(which python)
#   cmake --build build --target dovetail dovetail_python
#   PYTHONPATH=$PWD/build/python python -m pytest python/tests
#   MYPYPATH=build/python python -m mypy -p dovetail
#
# build/python/dovetail holds the module, its stub and links to the Python files, so editing those needs no build.

execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

set(package ${CMAKE_CURRENT_BINARY_DIR}/dovetail)

file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
# NOMINSIZE, since the libraries would get the small and slow copies of templates that they share with the module.
block() # nanobind's own sources are neither for a unity build nor for clang-tidy
  set(CMAKE_UNITY_BUILD OFF)
  set(CMAKE_EXPORT_COMPILE_COMMANDS OFF)
  nanobind_add_module(_native STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS NB_DOMAIN dovetail ${sources})
endblock()
target_link_libraries(_native PRIVATE dovetail::dovetail Threads::Threads)
# Other modules in the process bring their own CUDA runtime and fmt, which must not meet ours.
target_link_options(_native PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(_native PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package} EXPORT_COMPILE_COMMANDS ON
                                         UNITY_BUILD "${CMAKE_UNITY_BUILD}")
target_compile_definitions(_native PRIVATE DOVETAIL_HAS_CUDA=$<BOOL:${DOVETAIL_HAS_CUDA}>)
if(DOVETAIL_HAS_CUDA)
  target_link_libraries(_native PRIVATE CUDA::cudart_static)
endif()
dovetail_warnings(_native)

nanobind_add_stub(dovetail_python MODULE _native OUTPUT ${package}/_native.pyi PYTHON_PATH ${package} DEPENDS _native)

file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/dovetail dovetail/*.py dovetail/py.typed)
file(MAKE_DIRECTORY ${package}/bin)
foreach(file ${files})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/dovetail/${file} ${package}/${file} SYMBOLIC)
endforeach()
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/dovetail/torch ${package}/torch SYMBOLIC)
file(CREATE_LINK ${PROJECT_BINARY_DIR}/dovetail ${package}/bin/dovetail SYMBOLIC)

if(DOVETAIL_TESTS)
  add_test(NAME python COMMAND ${Python_EXECUTABLE} -m pytest --quiet ${CMAKE_CURRENT_SOURCE_DIR}/tests)
  set_tests_properties(python PROPERTIES ENVIRONMENT PYTHONPATH=${CMAKE_CURRENT_BINARY_DIR})
endif()

install(TARGETS _native DESTINATION dovetail COMPONENT python EXCLUDE_FROM_ALL)
install(FILES ${package}/_native.pyi DESTINATION dovetail COMPONENT python EXCLUDE_FROM_ALL)
install(TARGETS dovetail DESTINATION dovetail/bin COMPONENT python EXCLUDE_FROM_ALL)

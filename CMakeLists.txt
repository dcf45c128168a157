cmake_minimum_required(VERSION 3.21)

file(STRINGS pyproject.toml version_line REGEX "^version = ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(entrospan VERSION ${version} LANGUAGES CXX)

option(ENTROSPAN_PYTHON "Build the Python module" OFF)
option(ENTROSPAN_TESTS "Build the C++ tests, with warnings as errors" OFF)
option(ENTROSPAN_BENCHMARKS "Build the C++ benchmarks" OFF)
option(ENTROSPAN_FUZZERS "Build the libFuzzer targets" OFF)
option(ENTROSPAN_INSTALL "Install the library and its package config" ${PROJECT_IS_TOP_LEVEL})

include(GNUInstallDirs)
include(cpp/cmake/dependencies.cmake)
include(cpp/cmake/compiling.cmake)
find_package(Threads REQUIRED)

add_library(entrospan STATIC
  cpp/src/buffer.cpp
  cpp/src/cores.cpp
  cpp/src/dispatch.cpp
  cpp/src/ieee_arithmetic.cpp
  cpp/src/neighbours.cpp
  cpp/src/parallel.cpp
  cpp/src/processor.cpp
  cpp/src/validation.cpp
  cpp/src/detect/calibration.cpp
  cpp/src/detect/design.cpp
  cpp/src/detect/detector.cpp
  cpp/src/detect/gaussian.cpp
  cpp/src/detect/null_distribution.cpp
  cpp/src/detect/parts.cpp
  cpp/src/detect/probes.cpp
  cpp/src/detect/relabelling.cpp
  cpp/src/detect/scorer.cpp
  cpp/src/detect/sliding_windows.cpp
  cpp/src/detect/summary.cpp
  cpp/src/detect/trimmer.cpp
  cpp/src/detect/two_sample.cpp
  cpp/src/detect/window_loop.cpp
  cpp/src/detect/window_statistic.cpp
  cpp/src/emst/boruvka.cpp
  cpp/src/emst/dense_source.cpp
  cpp/src/emst/edge_sort.cpp
  cpp/src/emst/extreme_scales.cpp
  cpp/src/emst/forest.cpp
  cpp/src/emst/grid.cpp
  cpp/src/emst/kd_tree.cpp
  cpp/src/emst/linkage.cpp
  cpp/src/emst/own_neighbours.cpp
  cpp/src/emst/solver.cpp
  cpp/src/emst/spanning_tree.cpp
  cpp/src/emst/tree_source.cpp
  cpp/src/kmst/best_subtree.cpp
  cpp/src/kmst/cells.cpp
  cpp/src/kmst/growth_order.cpp
  cpp/src/kmst/pruning.cpp
  cpp/src/kmst/rooted_tree.cpp
  cpp/src/kmst/tree_lengths.cpp
  cpp/src/outliers/shapes.cpp
  cpp/src/outliers/subtree_levels.cpp
)
add_library(entrospan::entrospan ALIAS entrospan)
entrospan_compile_options(entrospan)
target_compile_features(entrospan PUBLIC cxx_std_17)
target_include_directories(entrospan PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/cpp/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
)
target_include_directories(entrospan SYSTEM PRIVATE ${ENTROSPAN_NANOFLANN_INCLUDE})
target_link_libraries(entrospan PRIVATE Threads::Threads)

entrospan_add_kernels(
  cpp/src/kernels/candidates.cpp
  cpp/src/kernels/dense.cpp
  cpp/src/kernels/gaussian.cpp
  cpp/src/kernels/kd_build.cpp
  cpp/src/kernels/kd_neighbours.cpp
  cpp/src/kernels/kd_search.cpp
  cpp/src/kernels/prim.cpp
  cpp/src/kernels/table.cpp
  cpp/src/kernels/values.cpp
  cpp/src/kernels/window.cpp
)

if(ENTROSPAN_INSTALL)
  include(cpp/cmake/install.cmake)
endif()
if(ENTROSPAN_PYTHON)
  add_subdirectory(python/bindings)
endif()
if(ENTROSPAN_TESTS)
  enable_testing()
  add_subdirectory(tests/cpp)
endif()
if(ENTROSPAN_BENCHMARKS)
  add_subdirectory(bench)
endif()
if(ENTROSPAN_FUZZERS)
  add_subdirectory(tests/fuzz)
endif()

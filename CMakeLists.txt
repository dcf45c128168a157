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

file(GLOB sources CONFIGURE_DEPENDS cpp/src/*/*.cpp)
file(GLOB kernels CONFIGURE_DEPENDS cpp/src/kernels/*.cpp)
list(REMOVE_ITEM sources ${kernels})

add_library(entrospan STATIC ${sources})
add_library(entrospan::entrospan ALIAS entrospan)
entrospan_compile_options(entrospan)
target_compile_features(entrospan PUBLIC cxx_std_17)
target_include_directories(entrospan PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/cpp/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
)
target_include_directories(entrospan SYSTEM PRIVATE ${ENTROSPAN_NANOFLANN_INCLUDE} ${ENTROSPAN_JSON_INCLUDE})
target_link_libraries(entrospan PRIVATE Threads::Threads)

entrospan_add_kernels(${kernels})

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

# The header libraries that are compiled in. Every release that is accepted has been built against.
include(${CMAKE_CURRENT_LIST_DIR}/find_headers.cmake)

# Three hexadecimal digits up to 1.9, and a string too from 1.10.
function(entrospan_nanoflann_version result folder)
  file(STRINGS "${folder}/nanoflann.hpp" lines REGEX "^#define NANOFLANN_VERSION")
  if(lines MATCHES "\"([0-9.]+)\"")
    set(${result} "${CMAKE_MATCH_1}" PARENT_SCOPE)
  else()
    string(REGEX REPLACE ".* 0x(.)(.)(.)$" "\\1.\\2.\\3" version "${lines}")
    set(${result} "${version}" PARENT_SCOPE)
  endif()
endfunction()

# From the macros that end in MAJOR, MINOR and PATCH, in whichever of some headers has them.
function(entrospan_version_from_macros result prefix)
  file(GLOB headers ${ARGN})
  set(version "")
  foreach(header IN LISTS headers)
    file(STRINGS "${header}" lines REGEX "^#define ${prefix}_(MAJOR|MINOR|PATCH) ")
    string(REGEX MATCHALL "[0-9]+" numbers "${lines}")
    list(APPEND version ${numbers})
  endforeach()
  list(JOIN version "." version)
  set(${result} "${version}" PARENT_SCOPE)
endfunction()

function(entrospan_highway_version result folder)
  entrospan_version_from_macros(version HWY "${folder}/hwy/highway.h" "${folder}/hwy/base.h")
  set(${result} "${version}" PARENT_SCOPE)
endfunction()

function(entrospan_json_version result folder)
  entrospan_version_from_macros(version NLOHMANN_JSON_VERSION
    "${folder}/nlohmann/json.hpp" "${folder}/nlohmann/detail/abi_macros.hpp")
  set(${result} "${version}" PARENT_SCOPE)
endfunction()

# 1.5.x to 1.6.1 read past a buffer when given many copies of one point.
entrospan_find_headers(nanoflann HEADER nanoflann.hpp PACKAGE libnanoflann-dev
  REPOSITORY https://github.com/jlblancoc/nanoflann.git SUBFOLDER include
  TAG v1.7.1 COMMIT 9a653cb243db6a09c94f833b28732b62f033e2b5
  READ_VERSION entrospan_nanoflann_version ACCEPTS 1.4.0...1.4.3 1.7.0...1.12.1)

entrospan_find_headers(Highway HEADER hwy/highway.h PACKAGE libhwy-dev
  REPOSITORY https://github.com/google/highway.git
  TAG 1.4.0 COMMIT 2607d3b5b0113992fe84d3848859eae13b3b52c1
  READ_VERSION entrospan_highway_version ACCEPTS 1.0.3...1.4.0)

entrospan_find_headers(json HEADER nlohmann/json.hpp PACKAGE nlohmann-json3-dev
  REPOSITORY https://github.com/nlohmann/json.git SUBFOLDER single_include
  TAG v3.11.3 COMMIT 9cca280a4d0ccf0c08f47a99aa71d1b0e52f8d03
  READ_VERSION entrospan_json_version ACCEPTS 3.11.2...3.12.0)

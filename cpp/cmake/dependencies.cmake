# The header libraries that are compiled in, with the versions that we accept and the ones we pin.
include(${CMAKE_CURRENT_LIST_DIR}/find_headers.cmake)

# 1.5.x to 1.6.1 read past a buffer when given many copies of one point.
function(entrospan_check_nanoflann usable folder)
  file(STRINGS "${folder}/nanoflann.hpp" line REGEX "define NANOFLANN_VERSION 0x")
  string(REGEX MATCH "0x[0-9A-Fa-f]+" version "${line}")
  if(NOT version)
    set(version 0)
  endif()
  math(EXPR release "${version} >> 4")
  if(NOT (release EQUAL 20 OR release GREATER_EQUAL 23))  # 0x14 and 0x17
    set(${usable} FALSE PARENT_SCOPE)
  endif()
endfunction()

function(entrospan_check_highway usable folder)
  file(GLOB headers "${folder}/hwy/highway.h" "${folder}/hwy/base.h")
  set(version "")
  foreach(header IN LISTS headers)
    file(STRINGS "${header}" lines REGEX "^#define HWY_(MAJOR|MINOR|PATCH) ")
    string(REGEX MATCHALL "[0-9]+" numbers "${lines}")
    list(APPEND version ${numbers})
  endforeach()
  list(JOIN version "." version)
  if(NOT version VERSION_GREATER_EQUAL 1.0.3)
    set(${usable} FALSE PARENT_SCOPE)
  endif()
endfunction()

entrospan_find_headers(ENTROSPAN_NANOFLANN_DIR
  NAME nanoflann HEADER nanoflann.hpp CHECK entrospan_check_nanoflann
  REPOSITORY https://github.com/jlblancoc/nanoflann.git SUBFOLDER include
  TAG v1.7.1 COMMIT 9a653cb243db6a09c94f833b28732b62f033e2b5
  PACKAGE libnanoflann-dev)

entrospan_find_headers(ENTROSPAN_HIGHWAY_DIR
  NAME Highway HEADER hwy/highway.h CHECK entrospan_check_highway
  REPOSITORY https://github.com/google/highway.git
  TAG 1.4.0 COMMIT 2607d3b5b0113992fe84d3848859eae13b3b52c1
  PACKAGE libhwy-dev)

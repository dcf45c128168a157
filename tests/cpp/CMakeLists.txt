entrospan_find_headers(doctest HEADER doctest/doctest.h PACKAGE doctest-dev
  REPOSITORY https://github.com/doctest/doctest.git
  TAG v2.4.11 COMMIT ae7a13539fb71f270b87eb2e874fbac80bc8dda2)

file(GLOB tests CONFIGURE_DEPENDS test_*.cpp)
add_executable(entrospan_tests main.cpp ${tests})
entrospan_compile_options(entrospan_tests)
# The tests' own loops gain little from optimisation, and compile far sooner without it.
if(NOT MSVC)
  target_compile_options(entrospan_tests PRIVATE -O1)
endif()
target_include_directories(entrospan_tests SYSTEM PRIVATE ${ENTROSPAN_DOCTEST_INCLUDE})
target_link_libraries(entrospan_tests PRIVATE entrospan Threads::Threads)

foreach(instruction_set IN LISTS ENTROSPAN_INSTRUCTION_SETS)
  add_test(NAME ${instruction_set} COMMAND entrospan_tests)
  set_tests_properties(${instruction_set} PROPERTIES
    ENVIRONMENT ENTROSPAN_ISA=${instruction_set} SKIP_RETURN_CODE 77 LABELS unit)
  if(NOT instruction_set STREQUAL "baseline" AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
    add_test(NAME ${instruction_set}_keeps_to_itself COMMAND ${CMAKE_COMMAND}
      -DNM=${CMAKE_NM} "-DOBJECTS=$<TARGET_OBJECTS:entrospan_${instruction_set}>"
      -DINSTRUCTION_SET=${instruction_set} -P ${CMAKE_CURRENT_SOURCE_DIR}/check_symbols.cmake)
  endif()
endforeach()

add_executable(count_allocations count_allocations.cpp)
entrospan_compile_options(count_allocations)
target_link_libraries(count_allocations PRIVATE entrospan)
add_executable(print_pvalues print_pvalues.cpp)
target_link_libraries(print_pvalues PRIVATE entrospan)
set_target_properties(print_pvalues PROPERTIES RUNTIME_OUTPUT_DIRECTORY $<1:${CMAKE_CURRENT_BINARY_DIR}/programs>)

foreach(target IN ITEMS entrospan_tests count_allocations)
  target_compile_definitions(${target} PRIVATE ENTROSPAN_SAVED="${PROJECT_SOURCE_DIR}/tests/saved")
endforeach()
add_test(NAME count_allocations COMMAND count_allocations)

foreach(way IN ITEMS find_package add_subdirectory)
  add_test(NAME example_by_${way} COMMAND ${CMAKE_COMMAND} -DWAY=${way}
    -DSOURCE=${PROJECT_SOURCE_DIR} -DBUILD=${PROJECT_BINARY_DIR} -DGENERATOR=${CMAKE_GENERATOR}
    -DCONFIG=$<CONFIG> -DCOMPILER=${CMAKE_CXX_COMPILER} -DHIGHWAY=${ENTROSPAN_HIGHWAY_INCLUDE}
    -DNANOFLANN=${ENTROSPAN_NANOFLANN_INCLUDE} -DJSON=${ENTROSPAN_JSON_INCLUDE} -P ${CMAKE_CURRENT_SOURCE_DIR}/build_example.cmake)
  set_tests_properties(example_by_${way} PROPERTIES
    PASS_REGULAR_EXPRESSION "after 2200 requests: p = [^ ]+ +shift")
endforeach()

# The manual's C++ snippet is a whole program.
set(manual ${PROJECT_SOURCE_DIR}/docs/embedding.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${manual})
file(READ ${manual} text)
string(REGEX MATCH "```cpp\n([^`]*)```" block "${text}")
file(CONFIGURE OUTPUT snippet.cpp CONTENT "${CMAKE_MATCH_1}" @ONLY)
add_executable(snippet ${CMAKE_CURRENT_BINARY_DIR}/snippet.cpp)
target_link_libraries(snippet PRIVATE entrospan)
add_test(NAME snippet COMMAND snippet)
set_tests_properties(snippet PROPERTIES PASS_REGULAR_EXPRESSION "^6 1 support")

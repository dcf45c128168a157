cmake_minimum_required(VERSION 3.21)
project(embed LANGUAGES CXX)

# Pass -DENTROSPAN_SOURCE_DIR=<a checkout> to build entrospan along with the program.
if(ENTROSPAN_SOURCE_DIR)
  add_subdirectory(${ENTROSPAN_SOURCE_DIR} entrospan)
else()
  find_package(entrospan CONFIG REQUIRED)
endif()

add_executable(embed main.cpp)
add_executable(monitor monitor.cpp)
target_link_libraries(embed PRIVATE entrospan::entrospan)
target_link_libraries(monitor PRIVATE entrospan::entrospan)

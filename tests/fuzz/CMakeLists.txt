# Needs Clang, with the library compiled under -fsanitize=fuzzer-no-link: see docs/architecture.md.
foreach(target IN ITEMS fuzz_detector fuzz_loader fuzz_trees)
  add_executable(${target} ${target}.cpp)
  entrospan_compile_options(${target})
  target_include_directories(${target} PRIVATE ../cpp)
  target_link_libraries(${target} PRIVATE entrospan)
  target_link_options(${target} PRIVATE -fsanitize=fuzzer)
endforeach()

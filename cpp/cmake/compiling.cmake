# How our own sources are compiled. Nothing here reaches a program that links to the library.

function(entrospan_compile_options target)
  target_compile_features(${target} PRIVATE cxx_std_17)
  target_include_directories(${target} PRIVATE
    ${PROJECT_SOURCE_DIR}/cpp/include ${PROJECT_SOURCE_DIR}/cpp/src)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
  # Exact trees need IEEE arithmetic, whatever flags an embedding project sets, and fused
  # multiply-adds would give an edge different lengths on different processors.
  target_compile_options(${target} PRIVATE
    -fno-fast-math -ffp-contract=off -fno-math-errno $<$<CONFIG:>:-O3>)
  if(ENTROSPAN_TESTS)
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Werror)
  endif()
endfunction()

# Compiles the kernels once per instruction set; cpp/src/dispatch.cpp chooses at run time.
function(entrospan_add_kernels)
  set(instruction_sets baseline)
  set(avx2_flags -mavx2 -mfma -mbmi -mbmi2 -mf16c -mpopcnt)
  set(avx512_flags ${avx2_flags} -mavx512f -mavx512vl -mavx512dq -mavx512bw -mavx512cd
    -mprefer-vector-width=512)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
    list(APPEND instruction_sets avx2 avx512)
    target_compile_definitions(entrospan PRIVATE ENTROSPAN_X86_TARGETS)
  elseif(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
    set(baseline_flags -march=armv8-a+crypto)  # Highway 1.0 asks for it, though no kernel uses it
  endif()

  foreach(instruction_set IN LISTS instruction_sets)
    set(objects entrospan_${instruction_set})
    add_library(${objects} OBJECT ${ARGN})
    entrospan_compile_options(${objects})
    target_include_directories(${objects} SYSTEM PRIVATE ${ENTROSPAN_HIGHWAY_DIR})
    # Optimised even in a debug build: a helper that is not inlined would be shared between sets.
    target_compile_options(${objects} PRIVATE
      ${${instruction_set}_flags} $<$<CONFIG:Debug>:-O1> -Wno-psabi)
    # Kernels keep vectors in arrays, which Arm's scalable vectors do not allow.
    target_compile_definitions(${objects} PRIVATE
      ENTROSPAN_TARGET=${instruction_set} HWY_COMPILE_ONLY_STATIC HWY_DISABLE_PCLMUL_AES
      HWY_IS_DEBUG_BUILD=0  # its assertions would need libhwy
      "HWY_DISABLED_TARGETS=(HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
    target_sources(entrospan PRIVATE $<TARGET_OBJECTS:${objects}>)
  endforeach()
  set(ENTROSPAN_INSTRUCTION_SETS ${instruction_sets} PARENT_SCOPE)
endfunction()

# How our own sources are compiled. Nothing here reaches a program that links to the library.
include(CheckCXXSourceCompiles)

# cpp/src/processor.cpp looks for the same features.
set(baseline_flags "")
set(avx2_flags -mavx2 -mfma -mbmi -mbmi2 -mf16c -mpopcnt)
set(avx512_flags ${avx2_flags} -mavx512f -mavx512vl -mavx512dq -mavx512bw -mavx512cd)

# Exact trees need IEEE arithmetic, whatever flags an embedding project sets, and fused
# multiply-adds would give an edge different lengths on different processors.
if(MSVC)
  set(common_flags /fp:precise /permissive- /utf-8 /bigobj /D_CRT_SECURE_NO_WARNINGS)
  set(optimise_flags /O2)
  set(kernel_flags /O2 /Ob2)
  string(REGEX REPLACE "[/-]RTC[1csu]+" "" CMAKE_CXX_FLAGS_DEBUG "${CMAKE_CXX_FLAGS_DEBUG}")
  set(CMAKE_MSVC_RUNTIME_CHECKS "")  # they cannot be combined with /O2
  if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    list(APPEND common_flags /clang:-ffp-contract=off)
  elseif(MSVC_VERSION LESS 1930)
    message(FATAL_ERROR "entrospan needs Visual Studio 2022 or newer: older ones fuse multiply-adds")
  else()
    list(APPEND common_flags /Zc:lambda)
    set(avx2_flags /arch:AVX2)
    unset(avx512_flags)  # Highway holds this compiler's AVX-512 to be broken
  endif()
else()
  set(common_flags -fno-fast-math -ffp-contract=off -fno-math-errno)
  set(optimise_flags -O3)
  set(kernel_flags $<$<CONFIG:Debug>:-O1> -Wno-psabi)
  list(APPEND avx512_flags -mprefer-vector-width=512)
  if(ENTROSPAN_TESTS)
    list(APPEND common_flags -Wall -Wextra -Wshadow -Werror)
  endif()
  if(MINGW AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # GCC spills wide vectors to a stack that it does not align on Windows.
    list(APPEND kernel_flags -Wa,-muse-unaligned-vector-move)
  endif()
endif()

# The compiler knows the target better than CMake does, which names the host on macOS and Windows.
# A universal build fails this check, and gets the baseline alone.
check_cxx_source_compiles("
#if !(defined(__x86_64__) || defined(_M_X64)) || defined(_M_ARM64EC)
#error
#endif
int main() {}" ENTROSPAN_X86_64)

set(ENTROSPAN_INSTRUCTION_SETS baseline)
if(ENTROSPAN_X86_64)
  list(APPEND ENTROSPAN_INSTRUCTION_SETS avx2)
  if(avx512_flags)
    list(APPEND ENTROSPAN_INSTRUCTION_SETS avx512)
  endif()
elseif(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
  set(baseline_flags -march=armv8-a+crypto)  # Highway 1.0 asks for it, though no kernel uses it
endif()

function(entrospan_compile_options target)
  target_compile_features(${target} PRIVATE cxx_std_17)
  target_include_directories(${target} PRIVATE
    ${PROJECT_SOURCE_DIR}/cpp/include ${PROJECT_SOURCE_DIR}/cpp/src)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
  target_compile_options(${target} PRIVATE ${common_flags} $<$<CONFIG:>:${optimise_flags}>)
endfunction()

# Compiles the kernels once per instruction set; cpp/src/support/dispatch.cpp chooses at run time.
function(entrospan_add_kernels)
  foreach(instruction_set IN LISTS ENTROSPAN_INSTRUCTION_SETS)
    set(objects entrospan_${instruction_set})
    add_library(${objects} OBJECT ${ARGN})
    entrospan_compile_options(${objects})
    target_include_directories(${objects} SYSTEM PRIVATE ${ENTROSPAN_HIGHWAY_INCLUDE})
    # Optimised even in a debug build: a helper that is not inlined would be shared between sets.
    target_compile_options(${objects} PRIVATE ${${instruction_set}_flags} ${kernel_flags})
    # Kernels keep vectors in arrays, which Arm's scalable vectors do not allow.
    target_compile_definitions(${objects} PRIVATE
      ENTROSPAN_TARGET=${instruction_set} HWY_COMPILE_ONLY_STATIC HWY_DISABLE_PCLMUL_AES
      HWY_IS_DEBUG_BUILD=0  # its assertions would need libhwy
      "HWY_DISABLED_TARGETS=(HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
    target_sources(entrospan PRIVATE $<TARGET_OBJECTS:${objects}>)
    string(TOUPPER ${instruction_set} upper)
    target_compile_definitions(entrospan PRIVATE ENTROSPAN_HAS_${upper})
  endforeach()
endfunction()

# Fails if kernels for one instruction set define a function outside their own namespace. The
# linker could give that copy to a caller on a processor that lacks the instructions.
execute_process(COMMAND ${NM} --demangle --defined-only ${OBJECTS}
  OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " [TW] [^\n]*" functions "${symbols}")
if(NOT functions)
  message(FATAL_ERROR "found no functions in ${OBJECTS}")
endif()
list(FILTER functions EXCLUDE REGEX "detail::${INSTRUCTION_SET}::|hwy::N_AVX|__clang_call_terminate")
if(functions)
  message(FATAL_ERROR "shared with other instruction sets: ${functions}")
endif()

# Builds and runs examples/embed as a user would. WAY is find_package or add_subdirectory.
function(run)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

set(folder ${BUILD}/embed-${WAY})
if(WAY STREQUAL "find_package")
  run(${CMAKE_COMMAND} --install ${BUILD} --prefix ${folder}/prefix)
  set(options -DCMAKE_PREFIX_PATH=${folder}/prefix)
else()
  set(options -DENTROSPAN_SOURCE_DIR=${SOURCE}
    -DENTROSPAN_HIGHWAY_DIR=${HIGHWAY} -DENTROSPAN_NANOFLANN_DIR=${NANOFLANN})
endif()
run(${CMAKE_COMMAND} -S ${SOURCE}/examples/embed -B ${folder} -G ${GENERATOR}
  -DCMAKE_CXX_COMPILER=${COMPILER} ${options})
run(${CMAKE_COMMAND} --build ${folder} --parallel 2)
run(${folder}/embed)

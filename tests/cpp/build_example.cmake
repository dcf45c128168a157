# Builds and runs examples/embed as a user would. WAY is find_package or add_subdirectory.
function(run)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

set(folder ${BUILD}/embed-${WAY})
if(CONFIG)
  set(config --config ${CONFIG})
endif()
if(WAY STREQUAL "find_package")
  run(${CMAKE_COMMAND} --install ${BUILD} ${config} --prefix ${folder}/prefix)
  set(options -DCMAKE_PREFIX_PATH=${folder}/prefix)
else()
  set(options -DENTROSPAN_SOURCE_DIR=${SOURCE}
    -DENTROSPAN_HIGHWAY_DIR=${HIGHWAY} -DENTROSPAN_NANOFLANN_DIR=${NANOFLANN}
    -DENTROSPAN_JSON_DIR=${JSON})
endif()
# A generator expression keeps Visual Studio and Xcode from adding a folder for the configuration.
run(${CMAKE_COMMAND} -S ${SOURCE}/examples/embed -B ${folder} -G ${GENERATOR}
  -DCMAKE_CXX_COMPILER=${COMPILER} "-DCMAKE_RUNTIME_OUTPUT_DIRECTORY=$<1:${folder}>" ${options})
run(${CMAKE_COMMAND} --build ${folder} ${config} --parallel 2)
run(${folder}/embed)

# Finds a header-only library, or fetches it into the build folder. The system is never changed.
#
#   entrospan_find_headers(<result variable> NAME <name> HEADER <path as included>
#     PACKAGE <Debian package> [CHECK <function(result, folder)>]
#     [REPOSITORY <url> TAG <tag> COMMIT <hash> [SUBFOLDER <of the repository>]])
#
# Set the result variable yourself to use a copy of your own.

function(entrospan_clone_pinned folder repository tag commit)
  find_program(ENTROSPAN_GIT git NO_CMAKE_FIND_ROOT_PATH)
  file(REMOVE_RECURSE "${folder}")
  execute_process(
    COMMAND ${CMAKE_COMMAND} -E env GIT_TERMINAL_PROMPT=0
      ${ENTROSPAN_GIT} clone --quiet --depth 1 --branch ${tag} ${repository} "${folder}"
    TIMEOUT 90 OUTPUT_QUIET ERROR_QUIET)
  execute_process(
    COMMAND ${ENTROSPAN_GIT} "--git-dir=${folder}/.git" rev-parse HEAD
    OUTPUT_VARIABLE cloned OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  if(NOT cloned STREQUAL commit)
    message(STATUS "entrospan: could not clone ${repository} at commit ${commit}")
    file(REMOVE_RECURSE "${folder}")
  endif()
endfunction()

function(entrospan_unpack_debian folder package)
  set(lists "${CMAKE_CURRENT_BINARY_DIR}/_deps/apt")
  set(apt apt-get -qq "-oDir::State::Lists=${lists}" "-oDir::Cache=${lists}/cache"
    -oDebug::NoLocking=1)
  file(MAKE_DIRECTORY "${folder}" "${lists}/partial" "${lists}/cache")
  execute_process(COMMAND ${apt} update TIMEOUT 180 OUTPUT_QUIET ERROR_QUIET)
  execute_process(COMMAND ${apt} download ${package} WORKING_DIRECTORY "${folder}"
    TIMEOUT 180 OUTPUT_QUIET ERROR_QUIET)
  file(GLOB archive "${folder}/*.deb")
  if(archive)
    execute_process(COMMAND dpkg -x "${archive}" "${folder}")
  endif()
endfunction()

function(entrospan_find_headers result)
  cmake_parse_arguments(PARSE_ARGV 1 ARG ""
    "NAME;HEADER;CHECK;REPOSITORY;TAG;COMMIT;SUBFOLDER;PACKAGE" "")
  set(downloads "${CMAKE_CURRENT_BINARY_DIR}/_deps/${ARG_NAME}")

  foreach(source IN ITEMS given installed git debian)
    if(source STREQUAL "given")
      set(folder "${${result}}")
    elseif(source STREQUAL "installed")
      unset(folder)
      find_path(folder ${ARG_HEADER} NO_CACHE)
    elseif(source STREQUAL "git")
      if(NOT ARG_REPOSITORY)
        continue()
      endif()
      entrospan_clone_pinned("${downloads}-git" ${ARG_REPOSITORY} ${ARG_TAG} ${ARG_COMMIT})
      set(folder "${downloads}-git/${ARG_SUBFOLDER}")
    else()
      entrospan_unpack_debian("${downloads}-debian" ${ARG_PACKAGE})
      set(folder "${downloads}-debian/usr/include")
    endif()

    if(folder AND EXISTS "${folder}/${ARG_HEADER}")
      set(usable TRUE)
      if(ARG_CHECK)
        cmake_language(CALL ${ARG_CHECK} usable "${folder}")
      endif()
      if(usable)
        message(STATUS "entrospan: ${ARG_NAME} from ${folder} (${source})")
        set(${result} "${folder}" CACHE PATH "The folder that holds ${ARG_HEADER}" FORCE)
        return()
      endif()
      message(STATUS "entrospan: passing over an unsupported ${ARG_NAME} in ${folder}")
    endif()
  endforeach()

  message(FATAL_ERROR
    "entrospan needs the headers of ${ARG_NAME}, and could neither find nor fetch them. "
    "Install ${ARG_PACKAGE}, or download ${ARG_NAME} ${ARG_TAG} and pass "
    "-D${result}=<the folder that holds ${ARG_HEADER}>.")
endfunction()

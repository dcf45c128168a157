# Finds a header-only library, or fetches it into the build folder. The system is never changed.
#
#   entrospan_find_headers(<NAME> HEADER <path as included> PACKAGE <Debian package>
#     REPOSITORY <url> TAG <tag> COMMIT <hash> [SUBFOLDER <of the repository>]
#     [READ_VERSION <function(result, folder)> ACCEPTS <oldest>...<newest> ...])
#
# Sets ENTROSPAN_<NAME>_INCLUDE. Users name a copy of their own in ENTROSPAN_<NAME>_DIR.
#
# The helpers read the variables of that call. Each sets `problem`, which is empty on success.

function(entrospan_check_folder folder)
  if(NOT EXISTS "${folder}/${ARG_HEADER}")
    set(problem "there is no ${ARG_HEADER} in ${folder}" PARENT_SCOPE)
    return()
  endif()
  set(problem "" PARENT_SCOPE)
  if(NOT ARG_READ_VERSION)
    return()
  endif()
  cmake_language(CALL ${ARG_READ_VERSION} version "${folder}")
  foreach(range IN LISTS ARG_ACCEPTS)
    string(REGEX MATCH "^(.+)\\.\\.\\.(.+)$" range "${range}")
    if(version VERSION_GREATER_EQUAL CMAKE_MATCH_1 AND version VERSION_LESS_EQUAL CMAKE_MATCH_2)
      return()
    endif()
  endforeach()
  list(JOIN ARG_ACCEPTS " or " accepted)
  string(REPLACE "..." " to " accepted "${accepted}")
  set(problem "${folder} holds version '${version}', not ${accepted}" PARENT_SCOPE)
endfunction()

# Runs a command in `folder`, unless an earlier one has failed. Sets `output` and `errors` too.
function(entrospan_try folder program)
  if(problem)
    return()
  endif()
  execute_process(COMMAND ${CMAKE_COMMAND} -E env GIT_TERMINAL_PROMPT=0 ${program} ${ARGN}
    WORKING_DIRECTORY "${folder}" TIMEOUT 180 RESULT_VARIABLE status
    OUTPUT_VARIABLE output OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_VARIABLE complaint)
  string(APPEND errors "${complaint}")
  set(output "${output}" PARENT_SCOPE)
  set(errors "${errors}" PARENT_SCOPE)
  if(NOT status EQUAL 0)
    string(STRIP "${program} failed (${status}): ${errors}" problem)
    set(problem "${problem}" PARENT_SCOPE)
  endif()
endfunction()

function(entrospan_fetch_by_git scratch)
  set(problem "")
  set(errors "")
  entrospan_try("${scratch}" git -c advice.detachedHead=false
    clone --quiet --depth 1 --branch ${ARG_TAG} "${ARG_REPOSITORY}" files)
  entrospan_try("${scratch}" git --git-dir=files/.git rev-parse HEAD)
  if(NOT problem AND NOT output STREQUAL ARG_COMMIT)
    set(problem "${ARG_TAG} of ${ARG_REPOSITORY} is commit ${output}, not ${ARG_COMMIT}")
  endif()
  set(problem "${problem}" PARENT_SCOPE)
endfunction()

function(entrospan_fetch_by_apt scratch)
  set(problem "")
  set(errors "")
  # The system's sources and proxies apply, but not its hooks, which would act on the system.
  file(MAKE_DIRECTORY "${scratch}/lists/partial" "${scratch}/cache")
  file(WRITE "${scratch}/apt.conf" "
#clear APT::Update;
#clear AptCli::Hooks;
#clear DPkg;
Dir::State::Lists \"${scratch}/lists\";
Dir::Cache \"${scratch}/cache\";
Dir::Cache::pkgcache \"\";
Dir::Cache::srcpkgcache \"\";
Debug::NoLocking true;
")
  entrospan_try("${scratch}" apt-get -qq -c apt.conf update)
  set(problem "")  # one broken source need not keep the package from another
  entrospan_try("${scratch}" apt-get -qq -c apt.conf download ${ARG_PACKAGE})
  file(GLOB archive RELATIVE "${scratch}" "${scratch}/*.deb")
  entrospan_try("${scratch}" dpkg-deb --extract ${archive} files)
  set(problem "${problem}" PARENT_SCOPE)
endfunction()

# A download gets its place only when it is whole, so whatever is there can be used again.
function(entrospan_fetch tool destination)
  if(is_offline)
    set(problem "not tried, because FETCHCONTENT_FULLY_DISCONNECTED is on" PARENT_SCOPE)
    return()
  endif()
  set(scratch "${destination}-partial")
  file(REMOVE_RECURSE "${scratch}" "${destination}")
  file(MAKE_DIRECTORY "${scratch}")
  cmake_language(CALL entrospan_fetch_by_${tool} "${scratch}")
  if(NOT problem)
    file(RENAME "${scratch}/files" "${destination}")
  endif()
  file(REMOVE_RECURSE "${scratch}")
  set(problem "${problem}" PARENT_SCOPE)
endfunction()

function(entrospan_find_headers name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG ""
    "HEADER;PACKAGE;REPOSITORY;TAG;COMMIT;SUBFOLDER;READ_VERSION" "ACCEPTS")
  string(TOUPPER "ENTROSPAN_${name}" prefix)
  set(${prefix}_DIR "${${prefix}_DIR}" CACHE PATH "Your own folder that holds ${ARG_HEADER}")

  set(is_offline "${FETCHCONTENT_FULLY_DISCONNECTED}")
  set(given_folder "${${prefix}_DIR}")
  find_path(installed_folder ${ARG_HEADER} NO_CACHE)
  set(git_download "${CMAKE_CURRENT_BINARY_DIR}/_deps/${name}-${ARG_TAG}")
  set(git_folder "${git_download}/${ARG_SUBFOLDER}")
  set(apt_download "${CMAKE_CURRENT_BINARY_DIR}/_deps/${ARG_PACKAGE}")
  set(apt_folder "${apt_download}/usr/include")
  if(NOT given_folder STREQUAL "")
    set(sources given)
  elseif(EXISTS "${apt_download}")
    set(sources installed apt git)  # git has failed here before, perhaps after a long wait
  else()
    set(sources installed git apt)
  endif()

  set(report "")
  foreach(source IN LISTS sources)
    set(folder "${${source}_folder}")
    entrospan_check_folder("${folder}")
    if(NOT folder)
      set(problem "none was found")
    elseif(problem AND DEFINED ${source}_download)
      entrospan_fetch(${source} "${${source}_download}")
      if(NOT problem)
        entrospan_check_folder("${folder}")
      endif()
    endif()
    if(NOT problem)
      message(STATUS "entrospan: ${name} from ${folder} (${source})")
      set(${prefix}_INCLUDE "${folder}" PARENT_SCOPE)
      return()
    endif()
    string(REPLACE "\n" "\n    " problem "${problem}")
    string(APPEND report "  ${source}: ${problem}\n")
  endforeach()

  message(FATAL_ERROR "entrospan needs the headers of ${name}, and has no usable copy.\n${report}"
    "Set ${prefix}_DIR to a folder that holds ${ARG_HEADER} of version ${ARG_TAG}, "
    "or leave it empty and install ${ARG_PACKAGE}.")
endfunction()

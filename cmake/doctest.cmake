# Defines topn_doctest, from an installed doctest, else the system's package, else a pinned download.
# Nothing is installed outside the build folder, so this needs no privileges.

set(doctest_dir ${PROJECT_BINARY_DIR}/doctest)

macro(topn_find_doctest)
  find_path(TOPN_DOCTEST_INCLUDE doctest/doctest.h
    HINTS ${doctest_dir} ${doctest_dir}/usr/include NO_CACHE NO_CMAKE_FIND_ROOT_PATH)
endmacro()

# Unpacks doctest-dev. Package lists of our own make this work where `apt-get update` never ran.
function(topn_unpack_doctest_package)
  find_program(apt_get apt-get NO_CACHE)
  if(NOT apt_get)
    return()
  endif()
  message(STATUS "Fetching the doctest-dev package")
  file(MAKE_DIRECTORY ${doctest_dir}/lists/partial)
  set(quietly WORKING_DIRECTORY ${doctest_dir} OUTPUT_QUIET ERROR_QUIET TIMEOUT 120)
  execute_process(COMMAND ${apt_get} download doctest-dev RESULT_VARIABLE failed ${quietly})
  if(failed)
    set(own_lists -o Dir::State::Lists=${doctest_dir}/lists -o Dir::Cache=${doctest_dir})
    execute_process(COMMAND ${apt_get} ${own_lists} update ${quietly})
    execute_process(COMMAND ${apt_get} ${own_lists} download doctest-dev ${quietly})
  endif()
  file(GLOB package ${doctest_dir}/doctest-dev*.deb)
  if(package)
    execute_process(COMMAND dpkg-deb --extract ${package} . ${quietly})
  endif()
endfunction()

topn_find_doctest()
if(NOT TOPN_DOCTEST_INCLUDE)
  topn_unpack_doctest_package()
  topn_find_doctest()
endif()
if(NOT TOPN_DOCTEST_INCLUDE)
  message(STATUS "Downloading doctest")
  file(DOWNLOAD https://raw.githubusercontent.com/doctest/doctest/v2.4.9/doctest/doctest.h
    ${doctest_dir}/download.h STATUS status TLS_VERIFY ON TIMEOUT 120)
  list(GET status 0 failed)
  if(failed)
    message(FATAL_ERROR "Can't get doctest (${status}). Install it, or name the folder that holds "
      "doctest/doctest.h with -DTOPN_DOCTEST_INCLUDE=...")
  endif()
  file(MAKE_DIRECTORY ${doctest_dir}/doctest)
  file(RENAME ${doctest_dir}/download.h ${doctest_dir}/doctest/doctest.h)
  topn_find_doctest()
endif()

# A copy of the one header keeps the rest of /usr/include away from a cross compiler.
configure_file(${TOPN_DOCTEST_INCLUDE}/doctest/doctest.h ${doctest_dir}/in_use/doctest/doctest.h
  COPYONLY)
add_library(topn_doctest INTERFACE)
target_include_directories(topn_doctest SYSTEM INTERFACE ${doctest_dir}/in_use)

# Writes the library, with its file reader, as one header:
#
#   cmake -DOUTPUT=topn.hpp -P cmake/single_header.cmake

cmake_minimum_required(VERSION 3.21)
cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH root)

# Appends a header to OUTPUT, after the headers of ours that it includes, unless it is there already.
function(append_header name)
  get_property(seen GLOBAL PROPERTY seen_${name})
  if(seen)
    return()
  endif()
  set_property(GLOBAL PROPERTY seen_${name} TRUE)
  file(READ ${root}/include/${name} text)
  string(REGEX MATCHALL "\n#include <topn/[^>]+>" includes "${text}")
  foreach(include IN LISTS includes)
    string(REGEX MATCH "topn/[^>]+" included "${include}")
    append_header(${included})
  endforeach()
  string(REGEX REPLACE "\n#include <topn/[^>]+>|#pragma once\n" "" text "${text}")
  file(APPEND ${OUTPUT} "\n// ${name}\n${text}")
endfunction()

if(NOT OUTPUT)
  message(FATAL_ERROR "Name the file to write with -DOUTPUT=FILE, before -P")
endif()
file(READ ${root}/LICENSE licence)
file(WRITE ${OUTPUT} "#pragma once\n\n/* topn, generated as a single header.\n\n${licence}*/\n")
append_header(topn/topn.hpp)
append_header(topn/io.hpp)

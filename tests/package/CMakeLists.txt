# A project that depends on topn in the way that WAY names, and builds PROGRAM with it.

cmake_minimum_required(VERSION 3.21)
project(consumer CXX)

if(WAY STREQUAL "find_package")
  find_package(topn 0.1 REQUIRED)
elseif(WAY STREQUAL "FetchContent")
  include(FetchContent)
  FetchContent_Declare(topn GIT_REPOSITORY ${FROM} GIT_TAG main)
  FetchContent_MakeAvailable(topn)
else()
  add_subdirectory(${FROM} topn)
  get_directory_property(targets DIRECTORY ${FROM} BUILDSYSTEM_TARGETS)
  get_directory_property(folders DIRECTORY ${FROM} SUBDIRECTORIES)
  if(NOT targets STREQUAL "topn" OR folders)
    message(FATAL_ERROR "topn brought more than its library: ${targets} ${folders}")
  endif()
endif()

foreach(property COMPILE_OPTIONS COMPILE_DEFINITIONS LINK_OPTIONS)
  get_target_property(inherited topn::topn INTERFACE_${property})
  if(inherited)
    message(FATAL_ERROR "topn imposes ${inherited}")
  endif()
endforeach()

add_executable(program ${PROGRAM})
target_link_libraries(program PRIVATE topn::topn)
# As a system header, topn's warnings would be hidden and this check could not fail.
set_target_properties(program PROPERTIES NO_SYSTEM_FROM_IMPORTED ON)

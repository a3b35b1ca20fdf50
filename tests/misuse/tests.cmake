# Each #ifdef of misuse.cpp is a test that passes if it gives exactly one error, the one it names.

if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  set(source ${CMAKE_CURRENT_LIST_DIR}/misuse.cpp)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  separate_arguments(flags NATIVE_COMMAND "${CMAKE_CXX_FLAGS}")
  file(STRINGS ${source} cases REGEX "^#ifdef ")
  foreach(case IN LISTS cases)
    string(REGEX MATCH "^#ifdef ([a-z_]+) +// (.*)$" case "${case}")
    set(name ${CMAKE_MATCH_1})
    string(REGEX REPLACE "[()]" "." message "${CMAKE_MATCH_2}")
    add_test(NAME misuse_${name} COMMAND ${CMAKE_CXX_COMPILER} ${flags} -std=c++20 -fsyntax-only
             -I${PROJECT_SOURCE_DIR}/include -D${name} ${source})
    set_tests_properties(misuse_${name} PROPERTIES
      ENVIRONMENT LC_ALL=C
      PASS_REGULAR_EXPRESSION "error: [^\n]*topn: ${message}"
      FAIL_REGULAR_EXPRESSION "error: .*error: ")
  endforeach()
endif()

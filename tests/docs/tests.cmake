# Every C++ block in the manual is compiled. A block after `<!-- from: PATH -->` must stand in that
# file, which the build compiles; any other must be a whole program, which is built and run.

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages})

foreach(page IN LISTS pages)
  cmake_path(GET page STEM stem)
  file(READ ${page} rest)
  set(number 0)
  string(FIND "${rest}" "```cpp\n" start)
  while(start GREATER_EQUAL 0)
    string(SUBSTRING "${rest}" 0 ${start} before)
    math(EXPR start "${start} + 7")
    string(SUBSTRING "${rest}" ${start} -1 rest)
    string(FIND "${rest}" "```" length)
    string(SUBSTRING "${rest}" 0 ${length} code)

    math(EXPR number "${number} + 1")
    set(name docs_${stem}_${number})
    set(block ${CMAKE_CURRENT_BINARY_DIR}/docs/${name}.cpp)
    file(CONFIGURE OUTPUT ${block} CONTENT "@code@" @ONLY)
    if(before MATCHES "<!-- from: ([^ ]+) -->\n+$")
      add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -DBLOCK=${block}
        -DSOURCE=${PROJECT_SOURCE_DIR}/${CMAKE_MATCH_1} -P ${CMAKE_CURRENT_LIST_DIR}/excerpt.cmake)
    else()
      add_executable(${name} ${block})
      target_link_libraries(${name} PRIVATE topn_development)
      add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/examples/data)
    endif()
    string(FIND "${rest}" "```cpp\n" start)
  endwhile()
endforeach()

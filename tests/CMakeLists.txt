include(${PROJECT_SOURCE_DIR}/cmake/doctest.cmake)

add_library(topn_test_main STATIC support/main.cpp)
target_include_directories(topn_test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(topn_test_main PUBLIC topn_development topn_doctest)
target_compile_definitions(topn_test_main PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)

# FOLDER/NAME_test.cpp becomes the program and the test FOLDER_NAME. A folder whose tests need more
# than that says so in a tests.cmake.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.cpp)
foreach(source IN LISTS sources)
  string(REGEX REPLACE "^(.*)/(.*)_test.cpp$" "\\1_\\2" name ${source})
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE topn_test_main)
  add_test(NAME ${name} COMMAND ${name})
endforeach()

file(GLOB extras CONFIGURE_DEPENDS */tests.cmake)
foreach(extra IN LISTS extras)
  include(${extra})
endforeach()

# What the jobs share: flags, stages and exit statuses.
add_library(topn_jobs STATIC
  common/base64.cpp common/command.cpp common/job.cpp common/part.cpp common/shuffle.cpp)
target_link_libraries(topn_jobs PUBLIC topn_development)

# NAME.cpp becomes the program NAME. An example that needs more has a folder of its own.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE topn_development)
endforeach()
foreach(job IN ITEMS temperatures top_orders top_searches join_totals station_stats)
  target_link_libraries(${job} PRIVATE topn_jobs)
endforeach()

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(folder IN LISTS folders)
  cmake_path(GET folder PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

# run_jobs shows each command, and then runs it on its sample.
set(commands)
foreach(line IN ITEMS
    "temperatures minmax temperatures.txt"
    "temperatures daily-minmax temperatures.txt"
    "temperatures top -n 4 temperatures.txt"
    "temperatures daily-top -n 2 temperatures.txt"
    "top_orders orders.csv"
    "top_searches -n 2 --counts searches.tsv"
    "join_totals tables.txt")
  separate_arguments(words UNIX_COMMAND "${line}")
  list(APPEND commands COMMAND ${CMAKE_COMMAND} -E echo "$ ${line}" COMMAND ${words})
endforeach()
add_custom_target(run_jobs ${commands}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/data VERBATIM USES_TERMINAL)

# The jobs are tested as users run them, from a POSIX shell.
if(UNIX AND NOT CMAKE_CROSSCOMPILING)
  add_dependencies(examples_jobs
    temperatures top_orders top_searches join_totals station_stats rolling)
  target_compile_definitions(examples_jobs PRIVATE
    TOPN_JOBS_FOLDER="$<TARGET_FILE_DIR:temperatures>"
    TOPN_SAMPLES_FOLDER="${PROJECT_SOURCE_DIR}/examples/data")
else()
  set_target_properties(examples_jobs PROPERTIES EXCLUDE_FROM_ALL ON)
  set_tests_properties(examples_jobs PROPERTIES DISABLED ON)
endif()

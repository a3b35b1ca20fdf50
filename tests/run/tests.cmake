# The example fails if its two ways of merging disagree.
if(TARGET own_threads)
  add_test(NAME example_own_threads COMMAND own_threads)
endif()

# Built on demand, and run under mpirun, by .ci/engines.
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
if(MPI_CXX_FOUND)
  add_executable(mpi_reduce_test EXCLUDE_FROM_ALL mpi/reduce.cpp)
  target_link_libraries(mpi_reduce_test PRIVATE topn_development topn_doctest MPI::MPI_CXX)
endif()

add_library(warploom_align STATIC
  engine/aligner.cu engine/chunk_pipeline.cpp engine/encoding.cpp engine/oversized.cpp engine/planner.cu
  input/nucleotides.cpp input/scoring.cpp input/workload.cpp
  rivals/compare.cpp rivals/rival_kernel.cu rivals/rivals.cpp
  run/reference.cpp run/row_writer.cpp
  wavefront/cutting.cu)
warploom_configure(warploom_align)
target_link_libraries(warploom_align PUBLIC warploom::warploom warploom_app_common warploom_app_io Threads::Threads)

add_executable(warploom-align main.cpp settings.cpp run/all_pairs.cpp run/listed_pairs.cpp)
warploom_configure(warploom-align)
target_link_libraries(warploom-align PRIVATE warploom_align)

option(WARPLOOM_WITH_MPI "Let warploom-align run under mpirun, if MPI is installed" ON)
if(WARPLOOM_WITH_MPI)
  set(MPI_CXX_SKIP_MPICXX ON CACHE BOOL "Use MPI's C interface only")
  find_package(MPI QUIET COMPONENTS CXX)
endif()
if(WARPLOOM_WITH_MPI AND MPI_CXX_FOUND)
  target_sources(warploom-align PRIVATE ranks/ranks_mpi.cpp)
  target_link_libraries(warploom-align PRIVATE MPI::MPI_CXX)
  set_target_properties(warploom-align PROPERTIES WARPLOOM_MPI_LAUNCHER "${MPIEXEC_EXECUTABLE}")
else()
  target_sources(warploom-align PRIVATE ranks/ranks_single.cpp)
endif()

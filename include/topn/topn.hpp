#pragma once

// The whole library, but for <topn/io.hpp> and <topn/mpi.hpp>.

#include <topn/aggregations/count.hpp>
#include <topn/core/accumulator.hpp>
#include <topn/run/aggregate.hpp>
#include <topn/run/parallel.hpp>
#include <topn/wire/encode.hpp>
#include <topn/wire/reducer.hpp>
#include <topn/wire/split.hpp>

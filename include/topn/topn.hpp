#pragma once

// The whole library, but for <topn/io.hpp> and <topn/mpi.hpp>.

#include <topn/aggregations/count.hpp>
#include <topn/aggregations/fold.hpp>
#include <topn/aggregations/frequent.hpp>
#include <topn/aggregations/mean.hpp>
#include <topn/aggregations/min_by.hpp>
#include <topn/aggregations/minmax.hpp>
#include <topn/aggregations/sum.hpp>
#include <topn/aggregations/top.hpp>
#include <topn/aggregations/top_k.hpp>
#include <topn/combinators/all.hpp>
#include <topn/combinators/group_by.hpp>
#include <topn/combinators/then.hpp>
#include <topn/combinators/top_groups.hpp>
#include <topn/combinators/transform.hpp>
#include <topn/combinators/where.hpp>
#include <topn/core/accumulator.hpp>
#include <topn/run/aggregate.hpp>
#include <topn/run/parallel.hpp>
#include <topn/run/window.hpp>
#include <topn/run/zip.hpp>
#include <topn/select/bounded_heap.hpp>
#include <topn/select/indices.hpp>
#include <topn/select/partial_sort.hpp>
#include <topn/version.hpp>
#include <topn/wire/encode.hpp>
#include <topn/wire/reducer.hpp>
#include <topn/wire/split.hpp>

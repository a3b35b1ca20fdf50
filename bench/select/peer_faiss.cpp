#include "contender.hpp"

#include <faiss/impl/ResultHandler.h>
#include <faiss/utils/Heap.h>

namespace bench {
namespace {

template <class T>
using keep_greatest = faiss::CMin<T, std::int64_t>;

template <class T>
double heap(std::span<T> rows, std::size_t k) {
  std::vector<T> best(k);
  std::vector<std::int64_t> best_ids(k);
  faiss::heap_heapify<keep_greatest<T>>(k, best.data(), best_ids.data());
  faiss::heap_addn<keep_greatest<T>>(k, best.data(), best_ids.data(), rows.data(), nullptr,
                                     rows.size());
  faiss::heap_reorder<keep_greatest<T>>(k, best.data(), best_ids.data());
  return digest_of(best);
}

/// The library holds the reservoir's partitioning for floats only.
double reservoir(std::span<float> rows, std::size_t k) {
  const std::size_t capacity = (2 * k + 15) & ~std::size_t{15};  // As faiss's own searches size it.
  faiss::ReservoirTopN<keep_greatest<float>> kept(k, capacity, scratch<float>(capacity).data(),
                                                  scratch<std::int64_t>(capacity).data());
  for (std::size_t i = 0; i < rows.size(); ++i) kept.add(rows[i], static_cast<std::int64_t>(i));
  std::vector<float> best(k);
  std::vector<std::int64_t> best_ids(k);
  kept.to_result(best.data(), best_ids.data());
  return digest_of(best);
}

}  // namespace

void add_faiss(roster& all) {
  const std::vector<std::string_view> jobs{"top", "indices", "zip", "batches"};
  for_each_number_type([&]<class T>(T) { all.add<T>({jobs, "faiss heap", heap<T>}); });
  all.add<float>({jobs, "faiss reservoir", reservoir});
}

}  // namespace bench

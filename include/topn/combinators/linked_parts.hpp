#pragma once

// The merge of a few large groupings, with no new table. Each group is linked to the next part that
// has its key. Those that nothing links to are the keys' first appearances, and each gathers the
// states along its chain. Threads share both steps.

#include <topn/combinators/grouped_state.hpp>
#include <topn/core/threads.hpp>

namespace topn::detail::inline TOPN_TARGET {

/// A key that no later part has is sought in each. With more parts, shards cost less.
inline constexpr std::size_t max_linked_parts = 8;

template <class State>
class linked_parts {
 public:
  linked_parts(std::vector<State>& parts, std::size_t threads) : parts_(parts) {
    for (const State& part : parts) {
      links_.emplace_back(&part == &parts.back() ? 0 : part.size());
      first_words_.push_back(first_words_.back() + (part.size() + word_bits - 1) / word_bits);
    }
    // Each thread marks a set of its own, so that no cache line passes to and fro.
    const auto linked_to = results_of_tasks(threads, [&](std::size_t thread) {
      bit_set marks(first_words_.back());
      for (std::size_t part = 0; part + 1 < parts.size(); ++part) {
        const std::size_t size = parts[part].size(), end = share_begin(size, threads, thread + 1);
        for (std::size_t id = share_begin(size, threads, thread); id < end; id += lookup_rows) {
          link_block(part, id, (std::min)(lookup_rows, end - id), marks);
        }
      }
      return marks;
    });
    for (const State& part : parts) {
      for (std::size_t id = 0; id < part.size(); id += word_bits) {
        std::uint64_t word =
            ~std::uint64_t{0} >> (word_bits - (std::min)(word_bits, part.size() - id));
        for (const bit_set& marks : linked_to) word &= ~marks[firsts_.size()];
        firsts_.push_back(word);
        positions_.push_back(positions_.back() + static_cast<std::size_t>(std::popcount(word)));
      }
    }
  }

  /// The number of distinct keys.
  [[nodiscard]] std::size_t size() const noexcept { return positions_.back(); }

  /// Calls `visit(position, part, id, merged_state)` for the `slice`-th of `slices` similar shares
  /// of the keys, in order of first appearance. It takes their states out of the parts.
  void for_each(const auto& agg, std::size_t slice, std::size_t slices, const auto& visit) {
    const auto first_word = [&](std::size_t index) {
      const auto found = std::lower_bound(positions_.begin(), positions_.end(),
                                          share_begin(size(), slices, index));
      return static_cast<std::size_t>(found - positions_.begin());
    };
    std::size_t part = 0;
    for (std::size_t word = first_word(slice), end = first_word(slice + 1); word < end; ++word) {
      while (word >= first_words_[part + 1]) ++part;
      const auto for_each_first = [&](const auto& f) TOPN_INLINE_LAMBDA {
        for (std::uint64_t rest = firsts_[word]; rest != 0; rest &= rest - 1) {
          f(static_cast<group_id>((word - first_words_[part]) * word_bits) +
            static_cast<group_id>(std::countr_zero(rest)));
        }
      };
      for_each_first([&](group_id id) TOPN_INLINE_LAMBDA {
        parts_[part].column.expect(id);
        if (const link next = after(part, id); next.part != 0) {
          const auto& cell = parts_[next.part].table.cell(next.id);
          prefetch_lines(&cell, sizeof cell);
          parts_[next.part].column.expect(next.id);
        }
      });
      std::size_t position = positions_[word];
      for_each_first([&](group_id id) {
        auto merged = parts_[part].take(agg, id);
        for (link next = after(part, id); next.part != 0; next = after(next.part, next.id)) {
          agg.merge(merged, parts_[next.part].take(agg, next.id));
        }
        visit(position++, parts_[part], id, merged);
      });
    }
  }

 private:
  /// A bit for each group. Each part's begin at a word.
  using bit_set = large_vector<std::uint64_t>;
  static constexpr std::size_t word_bits = 64;

  /// A group of a later part, unless `part` is 0.
  struct link {
    link() noexcept {}  // NOLINT(modernize-use-equals-default): the threads set them.
    link(std::size_t to, group_id group) noexcept
        : part(static_cast<std::uint32_t>(to)), id(group) {}

    std::uint32_t part;
    group_id id;
  };

  [[nodiscard]] TOPN_INLINE link after(std::size_t part, group_id id) const noexcept {
    return links_[part].empty() ? link(0, 0) : links_[part][id];
  }

  void link_block(std::size_t part, std::size_t first, std::size_t count, bit_set& marks) {
    const auto& table = parts_[part].table;
    group_id sought[lookup_rows], found[lookup_rows];
    for (std::size_t i = 0; i < count; ++i) sought[i] = static_cast<group_id>(first + i);
    for (std::size_t later = part + 1; later < parts_.size() && count != 0; ++later) {
      parts_[later].table.find_block(
          count, [&](std::size_t i) { return table.recall(sought[i]); }, found);
      std::size_t left = 0;
      for (std::size_t i = 0; i < count; ++i) {
        const bool is_found = found[i] != table.absent;
        links_[part][sought[i]] = {is_found ? later : 0, found[i]};
        const std::size_t bit = is_found ? first_words_[later] * word_bits + found[i] : 0;
        marks[bit / word_bits] |= std::uint64_t{is_found} << bit % word_bits;
        sought[left] = sought[i];
        left += !is_found;
      }
      count = left;
    }
  }

  std::vector<State>& parts_;
  large_vector<large_vector<link>> links_;    // By part and id. The last part has none.
  large_vector<std::size_t> first_words_{0};  // Where each part's bits begin.
  bit_set firsts_;
  large_vector<std::size_t> positions_{0};  // How many first appearances precede each word.
};

}  // namespace topn::detail::inline TOPN_TARGET

#pragma once

// The scanner (search.hpp) for keys that are numbers.

#include <topn/select/sample.hpp>
#include <topn/select/sort.hpp>

namespace topn::detail::inline TOPN_TARGET {

/// The filter stops after about this many hits, so that their numbers are still in the cache.
inline constexpr std::size_t hits_per_round = 128;

struct hits {
  /// Room for a last word of 64 hits, and for the spare ones that `add` writes.
  std::size_t positions[hits_per_round + 64 + 2];
  std::size_t count = 0;

  /// Adds `first + i` for each bit `i` of `word`. Few words have over three, and writing that many
  /// whatever the count saves a mispredicted branch.
  TOPN_INLINE static std::size_t* add(std::size_t* out, std::size_t first,
                                      std::uint64_t word) noexcept {
    std::size_t* const end = out + std::popcount(word);
    do {
      TOPN_UNROLL
      for (int i = 0; i < 3; ++i) {
        *out++ = first + static_cast<std::size_t>(std::countr_zero(word));
        word &= word - 1;
      }
    } while (word != 0);
    return end;
  }
};

/// Finds the positions in [from, size) whose bits pass the gate, until it has `wanted` or somewhat
/// more. Returns how far it came.
template <class Bits>
std::size_t filter(number_array<Bits> numbers, std::size_t from, std::size_t size, gate entry,
                   std::size_t wanted, hits& found) noexcept {
  return dispatch([=, &found]<class Isa>(Isa) TOPN_KERNEL {
    using V = vec<Bits, Isa>;
    std::size_t next = from, count = 0;
    if constexpr (!V::is_scalar) {
      if (size >= 64) {
        // Moves the gate's first pattern to the least signed number.
        const V offset = V::splat(static_cast<Bits>(sign_bit<Bits> - entry.first));
        const auto last =
            V::splat(static_cast<Bits>(entry.span ^ sign_bit<Bits>)).template as<signed_t<Bits>>();
        const auto fails = [&](const V& bits) TOPN_KERNEL {
          return (bits + offset).template as<signed_t<Bits>>() > last;
        };
        std::uint64_t words[hits_per_round];
        std::size_t starts[hits_per_round], used = 0;
        for (; next < size && count < wanted; next += 64) {
          const std::size_t start = (std::min)(next, size - 64);  // The last step overlaps.
          const std::uint64_t word =
              ~bits_of_64<signed_t<Bits>, Isa>(
                  numbers.at(start),
                  [&](const auto& v) TOPN_KERNEL { return fails(v.template as<Bits>()); }) >>
              (next - start);
          words[used] = word;
          starts[used] = next;
          used += word != 0;
          count += static_cast<std::size_t>(std::popcount(word));
        }
        std::size_t* out = found.positions;
        for (std::size_t i = 0; i < used; ++i) out = hits::add(out, starts[i], words[i]);
        found.count = count;
        return (std::min)(next, size);
      }
    }
    for (; next < size && count < wanted; ++next) {
      if (entry.passes(numbers[next])) found.positions[count++] = next;
    }
    found.count = count;
    return next;
  });
}

template <direction Best, class T>
class number_scanner {
 public:
  static constexpr std::size_t slack = shortlist_slack;

  explicit number_scanner(number_source<T> numbers) noexcept : numbers_(numbers) {}

  [[nodiscard]] std::size_t size() const noexcept { return numbers_.size; }

  std::size_t collect(shortlist& list, std::size_t from, std::size_t room, bar lowest) const {
    if (!lowest.inclusive && lowest.at.rank == best_ordinal<T>) return size();
    const std::size_t goal = list.size() + room;
    T gathered[block_rows];
    while (from < size() && list.size() < goal) {
      const std::size_t first = numbers_.gather ? from : 0;
      const std::size_t count = numbers_.gather ? (std::min)(block_rows, size() - from) : size();
      from = first + collect_from(numbers_.fetch(first, count, gathered), first, from - first,
                                  count, list, goal, lowest);
    }
    return from;
  }

  static std::size_t sort(shortlist& list, std::size_t wanted) noexcept {
    return sort_by_rank(list.begin(), list.scratch(), list.size(), wanted);
  }

  static bool tied(const candidate& a, const candidate& b) noexcept { return a.rank == b.rank; }

  bar estimate(shortlist& list, std::size_t k, bool cautious) const {
    // Narrower numbers take few values, so the bar soon rises as far as it can by itself.
    if constexpr (sizeof(T) == 1) {
      return {};
    } else {
      return sampled_bar<Best>(numbers_, list, k, cautious);
    }
  }

  /// A sample costs less than one cut of the list.
  static std::size_t patience(std::size_t /*k*/, bool has_bar) noexcept { return has_bar ? 1 : 0; }

 private:
  /// `collect` within [from, count) of an array whose first number is that of the row `offset`.
  static std::size_t collect_from(number_array<T> numbers, std::size_t offset, std::size_t from,
                                  std::size_t count, shortlist& list, std::size_t goal,
                                  bar lowest) noexcept {
    candidate* out = list.end();
    candidate* const end = list.begin() + goal;
    if (lowest.is_open()) {
      for (; from < count && out != end; ++from)
        *out++ = {ordinal<Best>(numbers[from]), offset + from};
    }
    const gate entry = gate_above<Best, T>(lowest.at.rank, lowest.inclusive);
    const std::uint64_t floor = lowest.at.rank + (lowest.inclusive ? 0 : 1);
    hits found;
    while (from < count && out != end) {
      const auto room = static_cast<std::size_t>(end - out);
      from = filter<bits_t<T>>({numbers.data}, from, count, entry, (std::min)(room, hits_per_round),
                               found);
      if (found.count > room) from = found.positions[room];
      for (std::size_t i = 0, taken = (std::min)(found.count, room); i < taken; ++i) {
        const std::uint64_t rank = ordinal<Best>(numbers[found.positions[i]]);
        *out = {rank, offset + found.positions[i]};
        out += rank >= floor;
      }
    }
    list.resize(static_cast<std::size_t>(out - list.begin()));
    return from;
  }

  number_source<T> numbers_;
};

}  // namespace topn::detail::inline TOPN_TARGET

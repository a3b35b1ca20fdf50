#pragma once

// The index of a key table: four bytes a slot, each 0 or a group id under a tag.
//
// Hashed, a key's home is the top bits of its hash, and its tag is the next bits of the hash in the
// room that ids leave. It lies in its home, else in the same aligned bucket of four, else in a
// later bucket. Direct, for integers in a narrow range, a key's slot is its distance from a base,
// and the slot holds the id plus one.

#include <topn/core/column.hpp>

#include <bit>

namespace topn::detail::inline TOPN_TARGET {

/// A table's slots as the few scalars that a loop keeps in registers.
struct slots_view {
  static constexpr std::uint32_t occupied = std::uint32_t{1} << 31;
  static constexpr std::size_t bucket = 4;

  std::uint32_t* slots;
  std::uint32_t mask;  // The number of slots, less one. Also the bits that hold an id.
  unsigned shift;

  [[nodiscard]] std::size_t home(std::uint64_t hash) const noexcept {
    return static_cast<std::size_t>(hash >> shift);
  }

  [[nodiscard]] std::uint32_t tag(std::uint64_t hash) const noexcept {
    return (static_cast<std::uint32_t>(hash >> (shift - 32)) | occupied) & ~mask;
  }

  /// The slot to try at the given step of a search.
  [[nodiscard]] std::uint32_t& at(std::uint64_t hash, std::size_t step) const noexcept {
    return slots[((home(hash) + step / bucket * bucket) ^ step % bucket) & mask];
  }

  /// Some valid id: the key's own if it lies in its home, as nearly all do in a sparse table.
  [[nodiscard]] TOPN_INLINE group_id guess_at_home(std::uint64_t hash) const noexcept {
    return slots[home(hash)] & mask;
  }

  /// Some valid id: the key's own if it lies in its bucket, and mostly 0 if not. Without the tag a
  /// matching slot is the least of the four, so no branch is needed.
  [[nodiscard]] TOPN_INLINE group_id guess_in_bucket(std::uint64_t hash) const noexcept {
    const std::uint32_t* const four = slots + (home(hash) & ~(bucket - 1));
    const std::uint32_t wanted = tag(hash);
    const std::uint32_t least = lesser(lesser(four[0] ^ wanted, four[1] ^ wanted),
                                       lesser(four[2] ^ wanted, four[3] ^ wanted));
    return least & (0U - std::uint32_t{least <= mask});
  }

  /// Searches until `is_key(id)` or an empty slot, and returns that slot. Adds the slots that it
  /// tried to `steps`.
  template <class IsKey>
  TOPN_INLINE std::uint32_t& search(std::uint64_t hash, const IsKey& is_key,
                                    std::size_t& steps) const {
    const std::uint32_t wanted = tag(hash);
    for (std::size_t step = 0;; ++step) {
      std::uint32_t& slot = at(hash, step);
      if (slot == 0 || ((slot ^ wanted) <= mask && is_key(slot ^ wanted))) {
        steps += step + 1;
        return slot;
      }
    }
  }

  template <class IsKey>
  TOPN_INLINE std::uint32_t& search(std::uint64_t hash, const IsKey& is_key) const {
    std::size_t steps = 0;
    return search(hash, is_key, steps);
  }

  /// Enters a key that is known to be new, and returns the slots that it tried.
  TOPN_INLINE std::size_t place(std::uint64_t hash, group_id id) const noexcept {
    std::size_t steps = 0;
    search(hash, [](group_id) { return false; }, steps) = tag(hash) | id;
    return steps;
  }

 private:
  static std::uint32_t lesser(std::uint32_t a, std::uint32_t b) noexcept { return a < b ? a : b; }
};

}  // namespace topn::detail::inline TOPN_TARGET

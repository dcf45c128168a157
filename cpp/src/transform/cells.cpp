// A value's cell is as wide as the finest gap between the values near it, if a grid of that step
// would make about as many ties as there are. If there are more, the value is a heap: its cell
// reaches halfway to its peers, the values that are about as common, provided that they are
// evenly spaced. The constants were chosen on the `rounding` table of bench/detection.py.
#include "transform/cells.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "kernels/kernels.hpp"
#include "transform/peers.hpp"

namespace entrospan::detail {
namespace {

constexpr std::uint32_t kMissing = Repeats::kMissing;
constexpr std::size_t kLeastLevels = 3;
constexpr std::size_t kNearby = 10;     // levels on each side
constexpr std::size_t kWellFilled = 3;  // copies
constexpr double kRealGap = 2.5;     // float32 may store one step as one ulp here and as two there
constexpr double kPeerPower = 0.62;  // of a heap's count: the least count of a peer
constexpr std::size_t kAtomFactor = 5;    // a step of 2 s.d. makes the mode 4.3 times as common
constexpr std::size_t kMostRanked = 512;  // values; up to here, counting beats sorting

}  // namespace

void CellFinder::reserve(std::size_t n) {
  grid_.reserve(n);
  order_.reserve(n);
  level_of_.reserve(n);
  distinct_.reserve(n);
  levels_.reserve(n);
}

void CellFinder::find(const Repeats& column, Cell* cells, std::size_t stride) {
  levels_.clear();
  if (const double step = grid_.step_of(column); step > 0) {
    for (std::size_t row = 0; row < column.values.size(); ++row) {
      cells[row * stride] = {step / 2, step / 2};
    }
    return;
  }
  sort_levels(column);
  if (levels_.size() >= kLeastLevels) {
    find_narrow_cells();
    for (std::size_t level = 0; level < levels_.size(); ++level) {
      if (levels_[level].is_heap() && is_crowded(level)) widen_to_peers(level);
    }
  }
  for (std::size_t row = 0; row < column.owners.size(); ++row) {
    if (column.owners[row] == kMissing) {
      cells[row * stride] = {0, 0};
      continue;
    }
    Level& level = levels_[level_of_[column.owners[row]]];
    const bool is_narrow =
        level.narrow_count > 0 && level.copies_written++ * level.narrow_count % level.count <
                                      level.narrow_count;  // evenly among the copies
    cells[row * stride] = is_narrow ? level.narrow : level.wide;
  }
}

bool CellFinder::is_atom(const Repeats& column, std::size_t row) const {
  if (levels_.empty() || column.owners[row] == kMissing) return false;
  const std::size_t at = level_of_[column.owners[row]];
  const Level& level = levels_[at];
  if (levels_.size() < kLeastLevels) return level.count > 1;
  const auto stands_out = [&](std::size_t other) { return level.count > kAtomFactor * other + 2; };
  const bool is_wide =
      level.wide.below > level.narrow.below || level.wide.above > level.narrow.above;
  if (is_wide || !stands_out(1)) return false;
  // It must dwarf both its neighbours, and, in case those are low by chance, nearly all nearby.
  std::size_t rivals = 0;
  for (std::size_t i = at - std::min(at, kNearby); i < std::min(at + kNearby + 1, levels_.size());
       ++i) {
    if (i != at && !stands_out(levels_[i].count)) rivals += i + 1 == at || i == at + 1 ? 2 : 1;
  }
  return rivals < 2;
}

void CellFinder::sort_levels(const Repeats& column) {
  const std::vector<double>& values = column.values;
  const std::size_t n = column.owners.size();
  distinct_.resize(n);
  level_of_.resize(n);
  order_.resize(n);
  std::size_t count = 0;
  for (std::uint32_t row = 0; row < n; ++row) {
    order_[count] = row;
    distinct_[count] = values[row];
    count += column.owners[row] == row;
  }
  if (count <= kMostRanked) {
    std::array<std::uint32_t, kMostRanked> ranks;
    std::array<std::uint32_t, kMostRanked> rows;
    kernels().rank_distinct(distinct_.data(), count, ranks.data());
    for (std::size_t i = 0; i < count; ++i) rows[ranks[i]] = order_[i];
    std::copy_n(rows.begin(), count, order_.begin());
  } else {
    std::sort(order_.data(), order_.data() + count,
              [&](std::uint32_t a, std::uint32_t b) { return values[a] < values[b]; });
  }

  // Arithmetic leaves equal readings a few ulps apart, as 0.1 + 0.2 is from 0.3.
  const double noise =
      1e-9 * values[order_[count / 2]] - 1e-9 * values[order_[count / 2 - count / 4]];
  for (std::size_t i = 0; i < count; ++i) {
    const double value = values[order_[i]];
    if (i == 0 || value - levels_.back().value > noise) levels_.emplace_back().value = value;
    level_of_[order_[i]] = static_cast<std::uint32_t>(levels_.size() - 1);
  }
  for (const std::uint32_t owner : column.owners) {
    if (owner != kMissing) ++levels_[level_of_[owner]].count;
  }
}

void CellFinder::find_narrow_cells() {
  const std::size_t count = levels_.size() - 1;
  const auto gap_after = [this](std::size_t level) {
    return std::min(levels_[level + 1].value - levels_[level].value,
                    std::numeric_limits<double>::max());
  };
  // Doubling the width of a running minimum takes a few passes, where a scan would take 20.
  double* const least = distinct_.data();
  for (std::size_t i = 0; i < count; ++i) least[i] = gap_after(i);
  const std::size_t span = std::min(2 * kNearby, count);
  for (std::size_t width = 1; width < span;) {
    const std::size_t shift = std::min(width, span - width);
    for (std::size_t i = 0; i + shift < count; ++i) least[i] = std::min(least[i], least[i + shift]);
    width += shift;
  }

  double tied_pairs = 0;
  double nearest_pairs = 0;
  for (std::size_t i = 0; i <= count; ++i) {
    Level& level = levels_[i];
    const double step = least[std::min(i - std::min(i, kNearby), count - span)];
    const auto reach = [&](std::size_t gap) {
      // Between well-filled cells a gap is seldom an empty cell, unless it dwarfs those beside it.
      const double beside =
          std::max(gap > 0 ? gap_after(gap - 1) : 0, gap + 1 < count ? gap_after(gap + 1) : 0);
      const bool is_filled = std::min(levels_[gap].count, levels_[gap + 1].count) >= kWellFilled;
      return is_filled && gap_after(gap) < kRealGap * beside ? gap_after(gap) / 2
                                                             : reach_into(gap_after(gap), step);
    };
    level.narrow = {reach(i - (i > 0)), reach(i - (i == count))};
    const std::size_t before =
        i > 0 && gap_after(i - 1) < kSameGap * step ? levels_[i - 1].count : 0;
    const std::size_t after =
        i < count && gap_after(i) < kSameGap * step ? levels_[i + 1].count : 0;
    level.wide = level.narrow;
    const auto copies = static_cast<double>(level.count);
    level.tied_pairs = tied_pairs += copies * (copies - 1);
    level.touching = std::max(before, after);
    level.nearest_pairs = nearest_pairs += copies * static_cast<double>(after);
  }
}

bool CellFinder::is_crowded(std::size_t level) const {
  const Level& last = levels_[std::min(level + kNearby, levels_.size() - 1)];
  const Level before = level > kNearby ? levels_[level - kNearby - 1] : Level{};
  return has_too_many_ties(last.tied_pairs - before.tied_pairs,
                           last.nearest_pairs - before.nearest_pairs);
}

void CellFinder::widen_to_peers(std::size_t at) {
  Level& level = levels_[at];
  // A well-filled finer grid that ends here is a change of step, as at a power of ten.
  const auto [least, most] = std::minmax(level.narrow.below, level.narrow.above);
  if (level.touching >= kWellFilled && most > kRealGap * least) return;
  // Far below the count, since the density may fall fast, but above a finer grid's chance heaps.
  const auto least_count = static_cast<std::size_t>(std::pow(level.count, kPeerPower));
  const auto is_peer = [&](const Level& other) {
    return other.is_heap() && other.count >= least_count;
  };
  Peers peers;
  const auto note = [&](std::size_t place, const Level& peer) {
    peers.values[place] = peer.value;
    peers.counts[place] = static_cast<double>(peer.count - peer.touching);
  };
  note(kMostPeers, level);
  for (std::size_t i = at; i-- > 0 && peers.first > 0;) {
    if (is_peer(levels_[i])) note(--peers.first, levels_[i]);
  }
  for (std::size_t i = at; ++i < levels_.size() && peers.last < 2 * kMostPeers;) {
    if (is_peer(levels_[i])) note(++peers.last, levels_[i]);
  }
  if (peers.first == peers.last) return;
  // The fewer copies a cell holds, the likelier it is that its neighbour has too few for a peer.
  const std::size_t run = 2 + 8 / level.count;
  const double even = peers.even_step();
  const auto reach = [&](std::size_t side) {
    side = std::clamp(side, peers.first, peers.last - 1);  // beyond the last peer, mirror
    return std::max(even / 2, reach_into(peers.gap(side), peers.local_step(side, run)));
  };
  level.wide = {std::max(level.narrow.below, reach(kMostPeers - 1)),
                std::max(level.narrow.above, reach(kMostPeers))};
  // A heap on a finer grid also holds that grid's own share.
  level.narrow_count = level.touching - std::min<std::size_t>(level.touching, 1);
}

std::size_t metropolis_sweeps(double width, std::size_t values) {
  // An even draw adds width^2 / 12 to the variance. A chain crosses its cell in width^2 moves.
  constexpr double kMostSweeps = 400;
  if (!(width * width * std::sqrt(static_cast<double>(values)) > 0.5)) return 0;
  return static_cast<std::size_t>(std::min(std::ceil(width * (6 + width)), kMostSweeps));
}

}  // namespace entrospan::detail

// The lightest subtree on k nodes, anywhere in a tree.
#pragma once

#include <cstddef>
#include <vector>

#include "kmst/rooted_tree.hpp"
#include "support/parallel.hpp"

namespace entrospan::detail {

/// Its nodes, exactly, in O(n k) time and memory.
std::vector<Index> best_subtree(const RootedTree& tree, std::size_t k, Team& team);

/// A node in the heart of a light subtree of about k nodes, in O(n) time: a root from which to
/// grow.
Index promising_root(const RootedTree& tree, std::size_t k, Team& team);

}  // namespace entrospan::detail

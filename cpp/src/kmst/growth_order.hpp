// The order in which to grow a tree from its root so that it is light at every size.
#pragma once

#include <vector>

#include "kmst/rooted_tree.hpp"
#include "support/parallel.hpp"

namespace entrospan::detail {

/// The nodes, root first and each after its parent, by Horn's rule: next comes the branch of least
/// mean edge weight. Wherever a branch ends, no subtree of that size through the root is lighter.
std::vector<Index> growth_order(const RootedTree& tree, Team& team);

}  // namespace entrospan::detail

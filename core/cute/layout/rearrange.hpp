#pragma once

// Operations that move a tree's modes around and compute nothing. Layout::rearranged applies them to a layout.

#include "core/cute/layout/tiler.hpp"

#include <algorithm>
#include <vector>

namespace warplens {

/// Throws the InputError for a coordinate or tiler that is not nested like the tree that it is applied to.
[[noreturn]] void throwIncongruent(const Tiler& guide, const std::string& target);

template <class Leaf>
[[nodiscard]] std::size_t depth(const Tree<Leaf>& tree) {
    std::size_t deepest = 0;
    for (std::size_t mode = 0; !tree.isLeaf() && mode < tree.rank(); ++mode) {
        deepest = std::max(deepest, depth(tree[mode]));
    }
    return tree.isLeaf() ? 0 : deepest + 1;
}

template <class Leaf>
[[nodiscard]] Tree<Leaf> flatten(const Tree<Leaf>& tree) {
    const std::vector<Leaf> leaves = tree.leaves();
    return tree.isLeaf() ? tree : Tree<Leaf>(typename Tree<Leaf>::Modes(leaves.begin(), leaves.end()));
}

/// Returns the tuple of modes `begin` up to `end`.
template <class Leaf>
[[nodiscard]] Tree<Leaf> take(const Tree<Leaf>& tree, std::size_t begin, std::size_t end) {
    typename Tree<Leaf>::Modes modes;
    for (std::size_t mode = begin; mode < end; ++mode) {
        modes.push_back(tree[mode]);
    }
    return Tree<Leaf>(std::move(modes));
}

/// Returns `tree` with modes `begin` up to `end` replaced by `inserted`.
template <class Leaf>
[[nodiscard]] Tree<Leaf> spliced(const Tree<Leaf>& tree, std::size_t begin, std::size_t end,
                                 const std::vector<Tree<Leaf>>& inserted) {
    if (end > tree.rank()) {
        throwNoSuchMode(end - 1, tree.rank());
    }
    typename Tree<Leaf>::Modes modes(tree.modes().begin(), tree.modes().begin() + begin);
    modes.insert(modes.end(), inserted.begin(), inserted.end());
    modes.insert(modes.end(), tree.modes().begin() + end, tree.modes().end());
    return Tree<Leaf>(std::move(modes));
}

/// Returns `tree` filled up to `rank` modes with copies of `filler`. A tree that has them already is unchanged.
template <class Leaf>
[[nodiscard]] Tree<Leaf> padded(const Tree<Leaf>& tree, std::size_t rank, const Tree<Leaf>& filler) {
    return rank <= tree.rank() ? tree
                               : spliced(tree, tree.rank(), tree.rank(), std::vector(rank - tree.rank(), filler));
}

[[nodiscard]] Layout padded(const Layout& layout, std::size_t rank);

/// Exchanges the two outermost levels: ((a,b),(x,y)) becomes ((a,x),(b,y)).
template <class Leaf>
[[nodiscard]] Tree<Leaf> zip(const Tree<Leaf>& tree) {
    if (tree.isLeaf()) {
        return tree;
    }
    typename Tree<Leaf>::Modes columns;
    for (std::size_t inner = 0; inner < tree[0].rank(); ++inner) {
        typename Tree<Leaf>::Modes column;
        for (const Tree<Leaf>& mode : tree.modes()) {
            column.push_back(tree[0].isLeaf() ? mode : mode[inner]);
        }
        columns.emplace_back(std::move(column));
    }
    return Tree<Leaf>(std::move(columns));
}

namespace detail {

template <class Leaf>
void gather(const Tiler& coord, const Tree<Leaf>& tree, bool underscored, std::vector<Tree<Leaf>>& found) {
    if (coord.isLeaf()) {
        if (isUnderscore(coord) == underscored) {
            found.push_back(tree);
        }
        return;
    }
    if (tree.isLeaf() || coord.rank() != tree.rank()) {
        throwIncongruent(coord, toString(tree));
    }
    for (std::size_t mode = 0; mode < coord.rank(); ++mode) {
        gather(coord[mode], tree[mode], underscored, found);
    }
}

template <class Leaf>
Tree<Leaf> gathered(const Tiler& coord, const Tree<Leaf>& tree, bool underscored) {
    typename Tree<Leaf>::Modes found;
    gather(coord, tree, underscored, found);
    return coord.isLeaf() && !found.empty() ? tree : Tree<Leaf>(std::move(found));
}

} // namespace detail

/// Returns the parts of `tree` at which `coord` has `_`, side by side.
template <class Leaf>
[[nodiscard]] Tree<Leaf> slice(const Tiler& coord, const Tree<Leaf>& tree) {
    return detail::gathered(coord, tree, true);
}

/// Returns the parts of `tree` at which `coord` does not have `_`, side by side.
template <class Leaf>
[[nodiscard]] Tree<Leaf> dice(const Tiler& coord, const Tree<Leaf>& tree) {
    return detail::gathered(coord, tree, false);
}

[[nodiscard]] Layout slice(const Tiler& coord, const Layout& layout);
[[nodiscard]] Layout dice(const Tiler& coord, const Layout& layout);

} // namespace warplens

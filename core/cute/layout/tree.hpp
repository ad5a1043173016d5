#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace warplens {

/// Throws the InputError for asking mode `index` of something with `rank` modes.
[[noreturn]] void throwNoSuchMode(std::size_t index, std::size_t rank);

/// A leaf, or a tuple of trees: the form of CuTe's shapes, strides, coordinates and tilers.
///
/// `8` and `(8)` are different trees. Both have rank 1, and a leaf is its own mode 0.
template <class Leaf>
class Tree {
public:
    using Modes = std::vector<Tree>;

    Tree(Leaf leaf) : m_node(std::move(leaf)) {} // NOLINT(*-explicit-*): a leaf is a tree
    explicit Tree(Modes modes) : m_node(std::move(modes)) {}

    /// Returns the tuple of the given trees.
    template <class... Trees>
    [[nodiscard]] static Tree of(const Trees&... modes) {
        Modes list;
        list.reserve(sizeof...(modes));
        (list.emplace_back(modes), ...);
        return Tree(std::move(list));
    }

    [[nodiscard]] bool isLeaf() const { return std::holds_alternative<Leaf>(m_node); }
    [[nodiscard]] const Leaf& leaf() const { return std::get<Leaf>(m_node); }

    [[nodiscard]] std::span<const Tree> modes() const {
        return isLeaf() ? std::span<const Tree>(this, 1) : std::span<const Tree>(std::get<Modes>(m_node));
    }
    [[nodiscard]] std::size_t rank() const { return modes().size(); }
    [[nodiscard]] const Tree& operator[](std::size_t index) const {
        if (index >= rank()) {
            throwNoSuchMode(index, rank());
        }
        return modes()[index];
    }

    /// Returns the leaves from left to right.
    [[nodiscard]] std::vector<Leaf> leaves() const {
        std::vector<Leaf> found;
        collect(found);
        return found;
    }

    /// Returns a tree of the same form, with each leaf, from left to right, replaced by the leaf or tree
    /// `replace(leaf)`.
    template <class NewLeaf = Leaf, class Replace>
    [[nodiscard]] Tree<NewLeaf> map(const Replace& replace) const {
        if (isLeaf()) {
            return Tree<NewLeaf>(replace(leaf()));
        }
        std::vector<Tree<NewLeaf>> mapped;
        mapped.reserve(rank());
        for (const Tree& mode : modes()) {
            mapped.push_back(mode.template map<NewLeaf>(replace));
        }
        return Tree<NewLeaf>(std::move(mapped));
    }

    bool operator==(const Tree& other) const { return m_node == other.m_node; }

private:
    void collect(std::vector<Leaf>& found) const {
        if (isLeaf()) {
            found.push_back(leaf());
            return;
        }
        for (const Tree& mode : modes()) {
            mode.collect(found);
        }
    }

    std::variant<Leaf, Modes> m_node;
};

/// Writes a tree as `cute::print` does, such as `((_4,_8),2)`.
template <class Leaf>
[[nodiscard]] std::string toString(const Tree<Leaf>& tree) {
    if (tree.isLeaf()) {
        return toString(tree.leaf());
    }
    std::string text = "(";
    for (const Tree<Leaf>& mode : tree.modes()) {
        text += &mode == tree.modes().data() ? "" : ",";
        text += toString(mode);
    }
    return text + ")";
}

} // namespace warplens

#pragma once

#include "core/analysis/derive/transpose.h"

namespace tg {

/// An array of A with its counterpart in B. One of them may be null.
struct ArrayPair {
    std::string name;
    ArrayPtr a;
    ArrayPtr b;

    /// If set, it is B with the axes of A, which `order` gives it.
    ArrayPtr alignedB;
    AxisOrder order;
    /// Their names differ, and samples of their values paired them.
    bool isByValues = false;
    /// One side stores once what the other has under several names, so it is in several pairs.
    bool isShared = false;
    /// A sample could not be read, so another attempt may pair or align it otherwise.
    bool wasUnreadable = false;
    /// Why its values gave a lone array no counterpart. May be empty.
    std::string whyUnpaired;

    /// What A is compared with.
    const ArrayPtr& comparedB() const { return alignedB ? alignedB : b; }
    /// Has B compared with its axes in this order.
    void align(const AxisOrder& axesOfB);
    /// Whether that moves more than axes of length 1.
    bool isTransposed() const;
    /// What NumPy's `transpose` takes to do so, but for the axes of length 1, which come last.
    Index transposition() const;
    /// "name" or "values". Empty for a lone array.
    std::string_view pairedBy() const;
};

/// Finds a pair of the same two arrays, by their pointers, as after a reload that has left them unchanged.
class PairIndex {
public:
    /// The pairs must outlive it.
    explicit PairIndex(const std::vector<ArrayPair>& pairs);
    std::optional<size_t> find(const ArrayPair& pair) const;

private:
    std::map<std::pair<const Array*, const Array*>, size_t> m_numbers;
};

} // namespace tg

#pragma once

#include "core/formats/pickle/value.h"

#include <optional>

namespace tg::pickle {

/// The way from a checkpoint's root to one of its values.
struct KeyPath {
    std::string name;
    /// What the names of its members begin with.
    std::string prefix;
    /// The Python code that follows the loaded object, if any leads here.
    std::optional<std::string> code = "";

    KeyPath item(size_t position) const;
    /// `label` names a key that is no Python literal, such as a tensor.
    KeyPath entry(const Value& key, std::string_view label) const;
    KeyPath attribute(const Value& key, std::string_view label) const;
    /// The same name, for values that no code leads to.
    KeyPath unreachable() const { return {name, prefix, std::nullopt}; }
    /// The same, with its members joined on by a dot, as a module's are in a state dict.
    KeyPath dotted() const { return {name, name + ".", code}; }

private:
    KeyPath below(std::string_view label, std::string_view step) const;
};

} // namespace tg::pickle

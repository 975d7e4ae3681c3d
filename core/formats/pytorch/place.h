#pragma once

#include "core/formats/pytorch/pickle/value.h"

#include <optional>

namespace tg::pytorch {

/// The way from a checkpoint's root to one of its values.
struct Place {
    std::string name;
    /// What the names of its members begin with.
    std::string prefix;
    /// The Python code that follows the loaded object, if any leads here.
    std::optional<std::string> code = "";

    Place item(size_t position) const;
    /// `label` names a key that is no Python literal, such as a tensor.
    Place entry(const Value& key, std::string_view label) const;
    Place attribute(const Value& key, std::string_view label) const;
    /// The same name, for values that no code leads to.
    Place unreachable() const { return {name, prefix, std::nullopt}; }
    /// The same, with its members joined on by a dot, as a module's are in a state dict.
    Place dotted() const { return {name, name + ".", code}; }

private:
    Place below(std::string_view label, std::string_view step) const;
};

} // namespace tg::pytorch

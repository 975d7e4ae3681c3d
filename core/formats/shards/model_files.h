#pragma once

#include "core/io/stores/store.h"

namespace tg {

/// A file that gives a model's tensors.
struct Weights {
    std::string key;
    bool isIndex = false;
};

/// What Hugging Face's libraries could load from a folder or zip, best first. Any after the first are
/// the same model saved in another way. Empty if it is not a model's folder, or holds several models.
std::vector<Weights> weightsIn(const Store& store, Job& job);

} // namespace tg

#include "ui/views/gallery/shown_pairs.h"

namespace tg::ui {

PairRequest::Found PairRequest::find(Job& job) const {
    Found found{findPairs(shown.source, shown.location.toStdString(), job)};
    const auto own = std::ranges::find_if(found.pairs, [&](const SamplePair& pair) {
        return pair.images->name == shown.array->name ||
               (pair.labels && pair.labels->name == shown.array->name && shown.array->shape.size() < 3);
    });
    if (own == found.pairs.end())
        found.pairs = {{"all", shown.array}};
    else
        found.current = own - found.pairs.begin();
    if (labels)
        found.pairs[found.current].labels = *labels;
    return found;
}

} // namespace tg::ui

#pragma once

#include "ui/state/slice_state.h"

#include <QString>

namespace tg::ui {

/// Gives a view the array that a SliceState's Reduced axes make.
class Reducer {
public:
    /// Of the shape of `state.afterReduction()`. It is the same array for as long as only sliders move,
    /// so that what has been computed stays in the cache.
    ArrayPtr apply(const ArrayPtr& array, const SliceState& state, const Runtime& runtime);

private:
    struct Request {
        ArrayPtr array;
        Slice slice;
        Reduction reduction = Reduction::Mean;
        std::vector<bool> isStepped;
        bool operator==(const Request&) const = default;
    };

    Request m_request;
    ArrayPtr m_result;
};

/// Turns a view's "[0, 17, 90] = 0.25" into "mean of [:, 17, 90] = 0.25". Other text stays as it is.
QString readoutBeforeReduction(const QString& readout, const SliceState& state);

} // namespace tg::ui

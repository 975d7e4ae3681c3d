#pragma once

#include "core/array/array.h"
#include "core/base/location.h"

namespace tg::ui {

/// The 1-D array whose values the user wants along an axis. It holds no data, so it keeps no file open.
struct AxisLabels {
    int axis = 0;
    Location location; ///< In an intent, it may be empty for the source on show.
    std::string array;

    bool operator==(const AxisLabels&) const = default;
};

struct FoundLabels {
    AxisLabels choice;
    ArrayPtr values;

    bool operator==(const FoundLabels&) const = default;
};

bool canLabel(const Array& labels, int64_t length);
/// The same, but throws the reason.
void requireLabels(const Array& labels, const Shape& shape, int axis);

/// Gives a view the array with the user's labels as its coordinates.
class Labeller {
public:
    /// It is the same array for as long as both arguments are. Labels that do not fit are left out.
    ArrayPtr apply(const ArrayPtr& array, const std::vector<FoundLabels>& labels);

private:
    ArrayPtr m_array;
    std::vector<FoundLabels> m_labels;
    ArrayPtr m_result;
};

} // namespace tg::ui

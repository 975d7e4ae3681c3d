#include "ui/widgets/samples/sample_scales.h"

#include "core/analysis/scan/whole_array.h"
#include "core/engine/cost/read_cost.h"

namespace tg::ui {

void SampleScales::follow(const std::vector<ArrayPtr>& arrays) {
    if (arrays == m_arrays)
        return;
    m_arrays = arrays;
    m_scales.clear();
    m_first.cancel();
    m_whole.cancel();
    if (!arrays.empty()) {
        const auto look = [arrays](Job& job) {
            std::vector<SampleScale> scales;
            for (const ArrayPtr& images : arrays)
                scales.push_back(firstScale(images, job));
            return scales;
        };
        m_first.start({Priority::OnScreen, tr("Reading samples")}, look,
                      [this](const Result<std::vector<SampleScale>>& scales) {
                          if (!scales) {
                              Q_EMIT failed(scales.error());
                              return;
                          }
                          m_scales = *scales;
                          refine(0);
                          Q_EMIT changed();
                      });
    }
    Q_EMIT changed();
}

void SampleScales::refine(size_t place) {
    // The splits share what may be read unasked. Past that, the scale says that it goes by the first samples.
    const auto isCheap = [this](const Array& images) {
        return !isCostlyToRead(images) && readCost(images) <= unaskedBytes(false) / std::ssize(m_arrays);
    };
    while (place < m_scales.size() && !(m_scales[place].firstSamples && isCheap(*m_arrays[place])))
        ++place;
    if (place == m_scales.size())
        return;
    // After a failure the scale stays that of the first samples, as it says.
    m_whole.start(
        {Priority::Background, tr("Finding the range")},
        [images = m_arrays[place]](Job& job) { return wholeScale(images, job); },
        [this, place](const Result<SampleScale>& scale) {
            if (scale) {
                m_scales[place] = *scale;
                Q_EMIT changed();
            }
            refine(place + 1);
        });
}

std::optional<SampleScale> SampleScales::of(const ArrayPtr& images) const {
    const size_t place = std::ranges::find(m_arrays, images) - m_arrays.begin();
    return place < m_scales.size() ? std::optional(m_scales[place].unless(limitsFor(*images))) : std::nullopt;
}

void SampleScales::setLimits(const std::optional<Limits>& limits) {
    if (std::exchange(m_limits, limits) != limits)
        Q_EMIT changed();
}

std::optional<Limits> SampleScales::limitsFor(const Array& images) const {
    return !m_arrays.empty() && m_arrays.front()->dtype == images.dtype ? m_limits : std::nullopt;
}

} // namespace tg::ui

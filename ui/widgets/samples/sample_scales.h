#pragma once

#include "core/samples/sample_scale.h"
#include "ui/support/jobs.h"

namespace tg::ui {

/// The scale of each of some arrays of images: soon that of the first samples, and later that of all.
class SampleScales : public QObject {
    Q_OBJECT

public:
    explicit SampleScales(JobRunner& jobs) : m_first(jobs), m_whole(jobs) {}

    /// The first is the main one.
    void follow(const std::vector<ArrayPtr>& arrays);
    const std::vector<ArrayPtr>& arrays() const { return m_arrays; }
    /// Nothing while `isBusy`.
    std::optional<SampleScale> of(const ArrayPtr& images) const;
    bool isBusy() const { return m_first.isRunning(); }

    /// They hold for the main array, and for others of its dtype.
    void setLimits(const std::optional<Limits>& limits);
    const std::optional<Limits>& limits() const { return m_limits; }
    std::optional<Limits> limitsFor(const Array& images) const;

Q_SIGNALS:
    void changed();
    void failed(const tg::Error& error);

private:
    void refine(size_t place);

    std::vector<ArrayPtr> m_arrays;
    std::vector<SampleScale> m_scales;
    std::optional<Limits> m_limits;
    LatestJob m_first;
    LatestJob m_whole;
};

} // namespace tg::ui

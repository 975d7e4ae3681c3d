#include "ui/views/sample_view.h"

namespace tg::ui {

SampleView::SampleView(const QString& id, const QString& title, SampleSession& session)
    : View({.id = id, .title = title, .axes = ViewAxes::Own, .isOfSamples = true}), m_session(session) {
    const auto whileOnShow = [this]<typename... Arguments>(void (SampleView::*follow)(Arguments...)) {
        return [this, follow](Arguments... arguments) {
            if (m_isOnShow)
                (this->*follow)(arguments...);
        };
    };
    connect(&session, &SampleSession::contentChanged, this, whileOnShow(&SampleView::showContent));
    connect(&session, &SampleSession::rowsChanged, this, whileOnShow(&SampleView::showRows));
    connect(&session, &SampleSession::selectionChanged, this, whileOnShow(&SampleView::showSelection));
    connect(&session, &SampleSession::choiceChanged, this, whileOnShow(&SampleView::showChoice));
}

void SampleView::present(const ArrayRef&, const SliceState&) {
    if (!std::exchange(m_isOnShow, true))
        showEverything();
}

void SampleView::clear() {
    if (std::exchange(m_isOnShow, false))
        showEverything();
}

void SampleView::showEverything() {
    showContent();
    showRows(true);
    showSelection();
    showChoice();
}

const SampleContentPtr& SampleView::content() const {
    static const SampleContentPtr none;
    return m_isOnShow ? m_session.content() : none;
}

const SampleRowsPtr& SampleView::rows() const {
    static const SampleRowsPtr none = std::make_shared<const SampleRows>();
    return m_isOnShow ? m_session.rows() : none;
}

std::optional<ChosenSamples> SampleView::chosenSamples() const {
    if (!content() || m_session.isBusy())
        fail(ErrorKind::Usage, "the samples are still being read");
    const std::vector<SampleRef>& selected = m_session.selected();
    std::vector<SampleRef> chosen = rows()->samples;
    if (!selected.empty())
        std::erase_if(chosen,
                      [&](const SampleRef& each) { return !std::ranges::binary_search(selected, each); });
    if (chosen.empty())
        fail(ErrorKind::Usage, "no sample is shown");
    ChosenSamples result{content()->dataset->splits[chosen.front().split].images};
    for (const SampleRef& sample : chosen) {
        if (sample.split != chosen.front().split)
            fail(ErrorKind::Usage, "the samples lie in several splits; select those of one");
        result.indices.push_back(sample.index);
    }
    return result;
}

} // namespace tg::ui

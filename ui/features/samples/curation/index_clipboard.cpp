#include "ui/features/samples/curation/index_clipboard.h"

#include "core/samples/curation/index_list.h"
#include "ui/state/samples/sample_session.h"
#include "ui/support/text.h"
#include "ui/views/view.h"

#include <QClipboard>
#include <QGuiApplication>

namespace tg::ui {
namespace {

std::vector<SplitSize> splitSizesOf(const Dataset& dataset) {
    std::vector<SplitSize> sizes;
    for (const Split& split : dataset.splits)
        sizes.push_back({split.split, split.count()});
    return sizes;
}

/// Without their labels. That on show is the first.
Dataset everySplitOf(const SampleContent& content) {
    Dataset dataset;
    dataset.splits.push_back(Split{SamplePair{content.own().split, content.own().images}});
    for (const SamplePair& pair : content.pairs) {
        if (pair.images->name != content.own().images->name && !pair.images->shape.empty())
            dataset.splits.push_back(Split{pair});
    }
    return dataset;
}

} // namespace

void IndexClipboard::copy() {
    const SampleSession& session = m_workbench.samples();
    const std::vector<SampleRef>& selected = session.selected();
    if (!session.content())
        return;
    std::vector<SampleRef> samples = session.rows()->samples;
    if (!selected.empty() && selected.size() < samples.size())
        std::erase_if(samples,
                      [&](const SampleRef& each) { return !std::ranges::binary_search(selected, each); });
    QGuiApplication::clipboard()->setText(
        QString::fromStdString(indexListOf(samples, splitSizesOf(*session.content()->dataset))));
    if (View* view = m_workbench.currentView())
        Q_EMIT view->readout(QObject::tr("Copied the indices of %1")
                                 .arg(shownText(formatCount(std::ssize(samples), "sample"))));
}

void IndexClipboard::paste() {
    const SampleContentPtr content = m_workbench.samples().content();
    if (!content)
        return;
    const auto dataset = std::make_shared<const Dataset>(everySplitOf(*content));
    m_reading.start(
        {Priority::OnScreen},
        [text = QGuiApplication::clipboard()->text(), sizes = splitSizesOf(*dataset)](Job&) {
            return parseIndexList(text.toStdString(), sizes);
        },
        [this, dataset, source = content->anchor.source](const Result<std::vector<SampleRef>>& samples) {
            SampleSession& session = m_workbench.samples();
            if (!samples)
                m_workbench.notify(sentenceOf(samples.error().within("no indices were pasted")), true);
            else if (session.isActive() && session.anchor().source == source)
                session.showFinding(*dataset, *samples, {QObject::tr("Pasted indices")});
        });
}

} // namespace tg::ui

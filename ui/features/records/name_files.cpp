#include "ui/features/records/name_files.h"

#include "core/source/records.h"
#include "core/text/text.h"
#include "ui/support/text.h"

#include <QFileDialog>

#include <algorithm>
#include <filesystem>

namespace tg::ui {
namespace {

bool takesNames(const OpenSource& open) {
    return open.source && open.source->traits().takesNames;
}

std::string countNamed(const Source& source) {
    const std::vector<ColumnSummary> features = source.columnSummaries();
    const auto named =
        std::ranges::count_if(features, [](const ColumnSummary& one) { return one.name != one.id; });
    return formatCount(named) + " of " + formatCount(std::ssize(features), "feature");
}

} // namespace

NameFiles::NameFiles(Workbench& workbench)
    : QObject(&workbench), m_workbench(workbench), m_choosing(new QAction(tr("Names…"), this)) {
    m_choosing->setToolTip(tr("Read the features' names from a JSON, YAML or text file, or drop one here"));
    workbench.sources().addAdapter(
        [paths = workbench.nameFiles()](const Location&, SourcePtr source, Job& job) {
            for (const QString& path : source->traits().takesNames ? paths : QStringList())
                source->addNames(path.toStdString(), job);
            return source;
        });
    connect(m_choosing, &QAction::triggered, this, &NameFiles::choose);
    connect(&workbench, &Workbench::shownChanged, this, &NameFiles::followShown);
    connect(&workbench.sources(), &OpenSources::settled, this, &NameFiles::tryUnopenedFiles);
    connect(&workbench.sources(), &OpenSources::closed, this,
            [this](const Location& location) { m_tried.erase(location); });
}

void NameFiles::followShown() {
    const ArrayRef& shown = m_workbench.shown();
    if (!shown.source || !shown.source->traits().takesNames)
        return;
    m_location = shown.location;
    m_request.array = shown.array ? std::optional(shown.array->name) : std::nullopt;
    if (!m_notice.isEmpty())
        m_workbench.notify(std::exchange(m_notice, {}));
}

void NameFiles::choose() {
    auto* dialog = new QFileDialog(&m_workbench, tr("Read names"), folderOf(m_location),
                                   tr("Names (*.json *.yaml *.yml *.txt);;All files (*)"));
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(QFileDialog::ExistingFile);
    connect(dialog, &QFileDialog::fileSelected, this,
            [this](const QString& path) { apply(toLocation(path), false); });
    dialog->open();
}

void NameFiles::tryUnopenedFiles() {
    const std::list<OpenSource>& all = m_workbench.sources().all();
    if (std::ranges::none_of(all, takesNames) || std::ranges::any_of(all, &OpenSource::isOpening))
        return;
    for (const OpenSource& open : all) {
        const bool isNoSource =
            !open.source && open.error &&
            (open.error->kind() == ErrorKind::Unrecognised || open.error->kind() == ErrorKind::Unsupported);
        if (isNoSource && !m_tried.contains(open.location)) {
            m_tried.insert(open.location);
            apply(open.location, true);
        }
    }
}

void NameFiles::apply(const Location& path, bool isGuess) {
    std::vector<ArrayRef> targets;
    for (const OpenSource& open : m_workbench.sources().all()) {
        if (takesNames(open))
            targets.insert(open.location == m_location ? targets.begin() : targets.end(),
                           {open.location, open.source});
    }
    if (targets.empty())
        return;
    const auto read = [targets, file = path.withSecrets()](Job& job) {
        for (const ArrayRef& target : targets)
            target.source->addNames(file, job);
        return countNamed(*targets.front().source);
    };
    const auto show = [this, targets, path, isGuess](const Result<std::string>& named) {
        if (!named) {
            if (!isGuess || named.error().isDamage())
                m_workbench.notify(sentenceOf(named.error()), true);
            return;
        }
        OpenSources& sources = m_workbench.sources();
        const Location first = targets.front().location;
        const ShowArray request = first == m_location ? m_request : ShowArray{};
        sources.close(path);
        for (const ArrayRef& target : targets) {
            sources.keepNames(target.location, path);
            if (const OpenSource* open = sources.find(target.location); open && open->source == target.source)
                sources.replace(target.location, target.source);
        }
        m_workbench.showSource(first, request);
        m_notice =
            tr("Read the names in %1: %2 now named.")
                .arg(shownText(std::filesystem::path(path.text()).filename().string()), shownText(*named));
    };
    m_workbench.jobs().start({Priority::OnScreen, tr("Reading names")}, read, show);
}

} // namespace tg::ui

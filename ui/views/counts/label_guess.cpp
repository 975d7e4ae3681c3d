#include "ui/views/counts/label_guess.h"

#include "core/analysis/summary/value_summary.h"
#include "core/engine/cost/read_cost.h"
#include "core/samples/dataset.h"

#include <QFileInfo>
#include <QRegularExpression>

namespace tg::ui {

bool isNamedAsLabels(const ArrayRef& shown) {
    static const QRegularExpression usual(
        QStringLiteral(R"((^|[^a-z])(labels?|lbls?|targets?|class(es)?|cls|category|preds?|predictions?))"
                       R"(($|[^a-z])|^y$|^y_?(train|test|val|true|pred)|^(train|test|val)_?y$)"),
        QRegularExpression::CaseInsensitiveOption);
    const Array& array = *shown.array;
    if (array.categories || array.isAuxiliary)
        return !array.isAuxiliary;
    QString name = QString::fromStdString(array.name);
    if (name == u"data") // The only array of a file.
        name = QFileInfo(QString::fromStdString(shown.location.stored())).baseName();
    return name.section(u'/', -1).contains(usual);
}

Categories namesOfCodes(const ArrayRef& shown, Job& job) {
    const Array& array = *shown.array;
    if (array.categories)
        return *array.categories;
    // Finding the images and knowing the dataset take a listing and another read.
    if (!shown.source || shown.source->traits().hasRowGroups || isOverNetwork(shown.location) ||
        elementCount(array.shape) > ValueSummary::mostValues || !isNamedAsLabels(shown))
        return {};
    Categories names;
    attempt([&] {
        std::vector<SamplePair> pairs = findPairs(shown.source, shown.location, job);
        std::erase_if(pairs, [&](const SamplePair& pair) {
            return !pair.labels || pair.labels->name != array.name || pair.labels->shape != array.shape;
        });
        const Dataset dataset = loadClasses(pairs, job);
        for (const SampleClass& each : dataset.classes) {
            if (each.isNumber && !each.isMissing && each.name != each.label)
                names[each.target] = each.name;
        }
    });
    return names;
}

} // namespace tg::ui

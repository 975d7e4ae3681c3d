#include "ui/features/samples/curation/edit_offers.h"

#include "core/samples/curation/applying.h"
#include "ui/support/text.h"

namespace tg::ui {
namespace {

using PopupEntry = ChoicePopup::Entry;

/// The places of those that fit, the best first.
std::vector<size_t> bestFits(size_t count, const std::function<std::optional<int>(size_t)>& fitAt) {
    std::vector<std::pair<int, size_t>> ranked;
    for (size_t place = 0; place < count; ++place) {
        if (const std::optional<int> fit = fitAt(place))
            ranked.emplace_back(*fit, place);
    }
    std::ranges::sort(ranked);
    std::vector<size_t> places;
    for (const auto& [fit, place] :
         std::span(ranked).first(std::min(ranked.size(), ChoicePopup::mostEntries)))
        places.push_back(place);
    return places;
}

class TagOffers {
public:
    TagOffers(const EditTargetsPtr& targets, QStringList& recent, MakeEdit make)
        : m_name(targets->name()), m_recent(recent), m_make(std::move(make)) {
        std::set<std::string> used;
        for (const auto& [array, split] : *targets->content->edits) {
            for (const auto& [index, edit] : split)
                used.insert(edit.tags.begin(), edit.tags.end());
        }
        for (const SampleRef& sample : used.empty() ? std::span<const SampleRef>() : targets->samples) {
            if (const SampleEdit* edit = targets->content->editOf(sample))
                m_held.insert(edit->tags.begin(), edit->tags.end());
        }
        for (const QString& tag : recent) {
            m_tags.push_back(tag.toStdString());
            used.erase(m_tags.back());
        }
        m_tags.insert(m_tags.end(), used.begin(), used.end());
    }

    std::vector<PopupEntry> operator()(const QString& typed) const {
        std::vector<PopupEntry> entries;
        const std::vector<size_t> fits =
            bestFits(m_tags.size(), [&](size_t place) { return fitOf(shownText(m_tags[place]), typed); });
        for (const size_t place : fits)
            entries.push_back(adding(shownText(m_tags[place]), {m_tags[place]}));
        // Commas part the tags in their column, so no tag has one.
        std::set<std::string> parts;
        for (const QString& part : typed.split(u','))
            parts.insert(part.trimmed().toStdString());
        parts.erase("");
        if (!parts.empty() && std::ranges::count(m_tags, typed.toStdString()) == 0)
            entries.push_back(adding(QObject::tr("New tag: %1").arg(typed), parts));
        for (const std::string& tag : m_held) {
            if (fitOf(shownText(tag), typed) && entries.size() < 2 * ChoicePopup::mostEntries)
                entries.push_back(removing(tag));
        }
        return entries;
    }

private:
    PopupEntry adding(const QString& text, const std::set<std::string>& tags) const {
        return {text, [name = m_name, make = m_make, &recent = m_recent, tags] {
                    QStringList all;
                    for (const std::string& tag : tags) {
                        all << QString::fromStdString(tag);
                        recent.removeAll(all.back());
                        recent.prepend(all.back());
                    }
                    make(QObject::tr("Tag %1 as %2").arg(name, all.join(u", ")),
                         [tags](const SampleRef&, SampleEdit& edit) {
                             edit.tags.insert(tags.begin(), tags.end());
                         });
                }};
    }

    PopupEntry removing(const std::string& tag) const {
        return {QObject::tr("Remove: %1").arg(shownText(tag)), [name = m_name, make = m_make, tag] {
                    make(QObject::tr("Remove %1 from %2").arg(shownText(tag), name),
                         [tag](const SampleRef&, SampleEdit& edit) { edit.tags.erase(tag); });
                }};
    }

    QString m_name;
    QStringList& m_recent;
    MakeEdit m_make;
    std::vector<std::string> m_tags;
    /// Those that any of the targets has.
    std::set<std::string> m_held;
};

void giveLabel(const SampleContent& content, const SampleRef& sample, const std::string& label,
               SampleEdit& edit) {
    const Split& split = content.dataset->splits[sample.split];
    const SampleEdit* shown = content.editOf(sample);
    const bool showsStored = split.labels && !(shown && correctionIn(*shown, split));
    if (showsStored && content.dataset->classes[split.classOf[sample.index]].label == label)
        edit.labels.erase(labelsNameOf(split));
    else
        edit.labels[labelsNameOf(split)] = label;
}

/// The class of the labels that a sample's prediction stands for. Null if it has no prediction.
const SampleClass* predictionFor(const SampleContent& content, const SampleRef& sample) {
    const int32_t place = content.predictions && sample.split == 0
                              ? content.predictions->predicted[sample.index]
                              : Predictions::none;
    return place != Predictions::none ? &content.predictions->classes[place] : nullptr;
}

class LabelOffers {
public:
    LabelOffers(EditTargetsPtr targets, MakeEdit make)
        : m_targets(std::move(targets)), m_make(std::move(make)) {
        const SampleContent& content = *m_targets->content;
        std::set<std::string> given;
        for (const auto& [array, split] : *content.edits) {
            for (const auto& [index, edit] : split) {
                for (const auto& [corrected, label] : edit.labels)
                    given.insert(label);
            }
        }
        for (const SampleClass& each : content.dataset->classes) {
            // The code of a class that the user has added may change, so it goes by its name.
            const bool isAdded = given.contains(each.name) && !codeIn(each.name);
            if (!each.isMissing)
                m_classes.push_back(
                    {isAdded ? each.name : each.label, shownText(each.name), shownText(each.label)});
        }
        m_hasCorrections = std::ranges::any_of(m_targets->samples, [&](const SampleRef& sample) {
            const SampleEdit* edit = given.empty() ? nullptr : content.editOf(sample);
            return edit && correctionIn(*edit, content.dataset->splits[sample.split]);
        });
    }

    std::vector<PopupEntry> operator()(const QString& typed) const {
        std::vector<PopupEntry> entries = typed.isEmpty() ? usualEntries() : std::vector<PopupEntry>();
        bool isKnown = typed.isEmpty();
        const auto fitAt = [&](size_t place) {
            const Class& each = m_classes[place];
            isKnown |= each.name == typed || each.code == typed;
            // Names may be numbers too, and then come before codes.
            return each.code == typed && each.name != typed ? 1 : fitOf(each.name, typed);
        };
        for (const size_t place : bestFits(m_classes.size(), fitAt)) {
            const Class& each = m_classes[place];
            entries.push_back(giving(each.code == each.name ? each.name : each.code + u' ' + each.name,
                                     each.name, each.label));
        }
        if (!isKnown)
            entries.push_back(giving(QObject::tr("New class: %1").arg(typed), typed, typed.toStdString()));
        return entries;
    }

private:
    struct Class {
        std::string label;
        QString name;
        QString code;
    };

    PopupEntry entry(const QString& text, const QString& title, const Curator::Change& change) const {
        return {text, [make = m_make, title, change] { make(title, change); }};
    }

    PopupEntry giving(const QString& text, const QString& name, const std::string& label) const {
        return entry(text, QObject::tr("Relabel %1 as %2").arg(m_targets->name(), name),
                     [content = m_targets->content, label](const SampleRef& sample, SampleEdit& edit) {
                         giveLabel(*content, sample, label, edit);
                     });
    }

    std::vector<PopupEntry> usualEntries() const {
        const SampleContentPtr& content = m_targets->content;
        const std::vector<SampleRef>& samples = m_targets->samples;
        std::vector<PopupEntry> entries;
        if (const SampleClass* own = samples.size() == 1 ? predictionFor(*content, samples[0]) : nullptr)
            entries.push_back(giving(QObject::tr("Predicted: %1").arg(shownText(own->name)),
                                     shownText(own->name), own->label));
        if (samples.size() > 1 && content->predictions && samples.front().split == 0)
            entries.push_back(entry(QObject::tr("Each one's prediction"),
                                    QObject::tr("Relabel %1 as predicted").arg(m_targets->name()),
                                    [content](const SampleRef& sample, SampleEdit& edit) {
                                        if (const SampleClass* own = predictionFor(*content, sample))
                                            giveLabel(*content, sample, own->label, edit);
                                    }));
        if (m_hasCorrections)
            entries.push_back(entry(QObject::tr("Back to the stored label"),
                                    QObject::tr("Restore the label of %1").arg(m_targets->name()),
                                    [content](const SampleRef& sample, SampleEdit& edit) {
                                        edit.labels.erase(
                                            labelsNameOf(content->dataset->splits[sample.split]));
                                    }));
        return entries;
    }

    EditTargetsPtr m_targets;
    MakeEdit m_make;
    std::vector<Class> m_classes;
    bool m_hasCorrections = false;
};

} // namespace

QString EditTargets::name() const {
    return samples.size() == 1 ? QObject::tr("sample %1").arg(samples.front().index)
                               : shownText(formatCount(std::ssize(samples), "sample"));
}

ChoicePopup::Offers tagOffers(const EditTargetsPtr& targets, QStringList& recent, const MakeEdit& make) {
    return TagOffers(targets, recent, make);
}

ChoicePopup::Offers labelOffers(const EditTargetsPtr& targets, const MakeEdit& make) {
    return LabelOffers(targets, make);
}

} // namespace tg::ui

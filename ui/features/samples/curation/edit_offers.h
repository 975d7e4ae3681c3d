#pragma once

#include "ui/features/samples/curation/choice_popup.h"
#include "ui/features/samples/curation/curator.h"
#include "ui/state/samples/sample_content.h"

// What the popups of Tag and Relabel offer.
namespace tg::ui {

/// The samples that a command was given for. They stay the same while its popup is open.
struct EditTargets {
    SampleContentPtr content;
    std::vector<SampleRef> samples;
    /// It was given by a key, after which the next sample becomes current.
    bool movesOn = false;

    /// "sample 7", or "12 samples".
    QString name() const;
};

using EditTargetsPtr = std::shared_ptr<const EditTargets>;
using MakeEdit = std::function<void(const QString& title, Curator::Change change)>;

/// `recent` come first, and a tag that is taken goes to their front. They must outlive the answer.
ChoicePopup::Offers tagOffers(const EditTargetsPtr& targets, QStringList& recent, const MakeEdit& make);
ChoicePopup::Offers labelOffers(const EditTargetsPtr& targets, const MakeEdit& make);

} // namespace tg::ui

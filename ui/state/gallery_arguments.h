#pragma once

#include "ui/state/sample_choice.h"

#include <QStringList>

class QCommandLineParser;

namespace tg::ui {

// The options of `tensorglass` that only the gallery has, in both directions.

void declareGalleryOptions(QCommandLineParser& parser);
/// Nothing if none of them is given. Throws Usage.
std::optional<SampleChoice> sampleChoiceFrom(const QCommandLineParser& parser);
/// It leaves out the secrets of a URL that holds the labels.
QStringList argumentsFor(const SampleChoice& choice);

} // namespace tg::ui

#pragma once

#include "ui/state/view_flags.h"

// The part of the window's flags that is about samples.
namespace tg::ui {

void declareSampleFlags(QCommandLineParser& parser);
/// After the others have been read into `flags`. Throws Usage.
void readSampleFlags(const QCommandLineParser& parser, ShowAs& flags);
void writeSampleFlags(const SampleChoice& choice, CommandLine& command);

} // namespace tg::ui

#pragma once

#include "tests/ui/driver.h"
#include "tests/ui/made_files.h"
#include "ui/features/samples/curation/curator.h"
#include "ui/state/samples/sample_session.h"

namespace tg::test {

inline void showSamples(Driver& user, const std::string& path, const QString& view,
                        const std::optional<std::string>& array = {}) {
    user.window().showSource(path, ui::ShowAs{.array = array, .view = view});
    user.waitUntilDrawn();
    user.waitUntilIdle();
}

/// Pictures whose labels go round. Every seventh is taken for a later class, and the loss rises from 0 to 2.
inline void showScoredSamples(Driver& user, const Scratch& scratch, const QString& view, int64_t classes = 4,
                              int64_t count = 200) {
    writeNpy(scratch, "images.npy", DType::UInt8, {count, 8, 8},
             [](int64_t i) { return static_cast<uint8_t>(i); });
    writeNpy(scratch, "labels.npy", DType::Int64, {count}, [=](int64_t i) { return i % classes; });
    writeNpy(scratch, "pred.npy", DType::Int64, {count},
             [=](int64_t i) { return (i + (i % 7 == 0 ? 1 + i / 150 : 0)) % classes; });
    writeNpy(scratch, "confidence.npy", DType::Float64, {count},
             [](int64_t i) { return 0.01 * (i * 37 % 100); });
    writeNpy(scratch, "loss.npy", DType::Float32, {count},
             [=](int64_t i) { return static_cast<float>(2.0 * i / count); });
    showSamples(user, scratch.path(), view, "images");
}

inline int64_t shownCount(Driver& user) {
    user.waitUntilDrawn();
    return std::ssize(user.window().samples().rows()->samples);
}

inline void editSample(Driver& user, int64_t index, const SampleEdit& edit) {
    const ui::SampleContent& content = *user.window().samples().content();
    ui::Curator::of(user.window())
        .edit("Edit", content.anchor, *content.dataset, {{0, index}},
              [edit](const SampleRef&, SampleEdit& own) { own = edit; });
    user.waitUntilDrawn();
    user.waitUntilIdle();
}

} // namespace tg::test

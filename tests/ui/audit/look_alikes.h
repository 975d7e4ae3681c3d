#pragma once

#include "tests/support/files.h"
#include "tests/support/model.h"
#include "tests/support/small_datasets.h"
#include "tests/ui/driver.h"
#include "ui/state/samples/sample_session.h"

#include <random>

namespace tg::test {

/// Pictures of 8 x 8 pixels of dim noise, of which no two are alike.
inline Block noisePictures(int64_t count, unsigned seed) {
    Block block = Block::allocate(DType::UInt8, {count, 8, 8});
    std::mt19937 random(seed);
    std::ranges::generate(block.writable<uint8_t>(), [&] { return static_cast<uint8_t>(random() % 100); });
    return block;
}

inline std::span<uint8_t> pixelsOf(Block& pictures, int64_t index) {
    return pictures.writable<uint8_t>().subspan(index * 64, 64);
}

inline void openArray(Driver& user, const std::string& path, const char* array, const char* view) {
    user.window().showSource(path, ui::ShowArray{array, view});
    user.waitUntilIdle();
}

/// "SPLIT INDEX" for each sample on show, with the finding's note after a colon.
inline QStringList listedSamples(Driver& user) {
    const ui::SampleSession& session = user.window().samples();
    QStringList texts;
    for (const SampleRef& sample : session.rows()->samples) {
        const std::string& split = session.content()->dataset->splits[sample.split].split;
        texts << QString::fromStdString(split) + u' ' + QString::number(sample.index);
        if (session.finding() && session.finding()->note)
            texts.back() += ": " + session.finding()->note(split, sample.index);
    }
    return texts;
}

} // namespace tg::test

#pragma once

#include "core/engine/pictures.h"
#include "core/source/listed_source.h"
#include "tests/support/files.h"
#include "tests/support/model.h"
#include "tests/ui/driver.h"
#include "ui/widgets/samples/sample_grid.h"

#include <QBuffer>
#include <QTest>

namespace tg::test {

inline std::string pngOf(const QImage& image) {
    QBuffer file;
    image.save(&file, "PNG");
    return file.data().toStdString();
}

inline std::string flatPng(QSize size, QRgb colour, QImage::Format format = QImage::Format_RGB888) {
    QImage image(size, format);
    image.fill(QColor::fromRgba(colour));
    return pngOf(image);
}

/// A colour that tells which picture it is.
inline QRgb colourOfPicture(int64_t index) {
    return qRgb(static_cast<int>(index % 251), static_cast<int>(index / 251 % 251), 77);
}

/// Their paths are "files/7.png" and so on.
inline Array madePictures(const std::string& name, int64_t count,
                          const std::function<std::string(int64_t, Job&)>& fileAt, bool areMasks = false) {
    std::vector<std::string> paths;
    for (int64_t index = 0; index < count; ++index)
        paths.push_back(fmt::format("files/{}.png", index));
    const auto read = [fileAt](std::span<const int64_t> indices, Job& job) {
        std::vector<Result<Bytes>> files;
        for (const int64_t index : indices)
            files.emplace_back(
                Block::ofStrings({1}, std::array<std::string_view, 1>{fileAt(index, job)}).data);
        return files;
    };
    const Block names = Block::ofStrings({count}, std::vector<std::string_view>(paths.begin(), paths.end()));
    return pictureArray(name, count, {read, arrayOf("paths", names), areMasks});
}

inline Array listedPictures(const std::string& name, const std::vector<std::string>& files,
                            bool areMasks = false) {
    return madePictures(
        name, std::ssize(files), [files](int64_t index, Job&) { return files[index]; }, areMasks);
}

inline Array labelsCycling(int64_t count, int classes) {
    std::vector<uint8_t> labels(count);
    for (int at = 0; uint8_t & label : labels)
        label = at++ % classes;
    return *arrayOf("labels", blockOf(DType::UInt8, {count}, labels));
}

/// Has the window take a source from `make` for whatever it opens, and opens one.
inline void openMade(Driver& user, const std::function<SourcePtr()>& make,
                     const ui::Destination& destination = ui::ShowArray{}) {
    user.window().sources().addAdapter([make](const Location&, const SourcePtr&, Job&) { return make(); });
    user.window().showSource(ui::sampleLocations()[0], destination);
}

inline void showMade(Driver& user, const std::vector<Array>& arrays,
                     const ui::Destination& destination = ui::ShowArray{}) {
    openMade(
        user,
        [arrays] {
            return listedSource({"made", arrays});
        },
        destination);
    user.waitUntilIdle();
    user.waitUntilDrawn();
}

inline ui::SampleGrid& gridOf(Driver& user) {
    return user.widget<ui::SampleGrid>("samples");
}

inline QImage thumbnailAt(Driver& user, int row) {
    return gridOf(user).samples().index(row).data(Qt::DecorationRole).value<QImage>();
}

/// As drawn on the screen.
inline QImage tileAt(Driver& user, int row) {
    return gridOf(user)
        .viewport()
        ->grab(gridOf(user).visualRect(gridOf(user).samples().index(row)))
        .toImage();
}

inline void clickItem(Driver& user, QAbstractItemView& list, int row) {
    const QModelIndex index = list.model()->index(row, 0);
    list.scrollTo(index);
    QTest::mouseClick(list.viewport(), Qt::LeftButton, {}, list.visualRect(index).center());
    user.waitUntilDrawn();
}

} // namespace tg::test

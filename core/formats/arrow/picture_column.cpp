#include "core/formats/arrow/picture_column.h"

#include "core/engine/missing_values.h"
#include "core/engine/pictures.h"
#include "core/formats/arrow/column_array.h"
#include "core/io/pictures/encoded_picture.h"
#include "core/io/stores/remote_folder.h"
#include "core/work/job.h"

#include <filesystem>

namespace tg::columnar {
namespace {

namespace fs = std::filesystem;

/// The files around a table.
struct Neighbours {
    StorePtr store;
    fs::path folder;

    Bytes picture(const std::string& path, Job& job) const {
        fs::path key = (folder / path).lexically_normal();
        if (const auto root = store && key.is_absolute() ? store->pathOnDisk(".") : std::nullopt)
            key = key.lexically_relative(fs::absolute(*root).lexically_normal());
        const bool isInside = store && !key.empty() && key.is_relative() && *key.begin() != ".." &&
                              path.find("://") == path.npos && path.find('\0') == path.npos &&
                              !isLinkedOutside(*store, key, job);
        const std::optional<Bytes> file =
            isInside ? store->readWhole(key, limits::cellBytes, job) : std::nullopt;
        if (!file)
            fail(ErrorKind::Unsupported,
                 "the table has only its path, and no such file lies in the source's folder");
        // An export copies these bytes, and must not hand on any file that a table cares to name.
        if (pictureFormatOf(file->text()).empty())
            fail(ErrorKind::Unsupported, "the table has only its path, and that file is no picture");
        return *file;
    }
};

/// Rows that have bytes, or else a path.
ArrayPtr presenceOf(const StoredColumnPtr& files, const ArrayPtr& paths) {
    const auto decode = [files, paths](int64_t chunk, Job& job) {
        const HeldRun run = files->cached(chunk, job);
        Block marks = marksOf(run.levels[0].validity, {run.rows()});
        if (paths && run.lacksAny()) {
            const Block names = readWithValidity(*paths, {{files->cuts().begin(chunk), 1, run.rows()}}, job);
            for (int64_t row = 0; row < run.rows(); ++row)
                marks.data.writable()[row] |= names.isMissing(row) ? 0 : 1;
        }
        return marks;
    };
    return std::make_shared<const Array>(chunkedLike(files, DType::Bool, {}, decode));
}

/// `all` would throw for a picture that is missing.
Items presentItems(const Items& all, const ArrayPtr& validity) {
    const auto read = [all, validity](const Range& rows, Job& job) {
        const Block marks = readBox(*validity, {rows}, job);
        std::vector<Block> items(rows.count);
        job.forEach(rows.count, [&](int64_t i) {
            if (marks.data.data()[i] != 0)
                items[i] = all.read(Range::only(rows.at(i)), job).at(0);
        });
        return items;
    };
    return {read, all.pictures};
}

} // namespace

bool arePictureFields(const Column& files, const Column& paths) {
    const auto isField = [](const Column& column, std::string_view name, Meaning meaning) {
        // A field that is null throughout may have no other type.
        return column.path.size() > 1 && column.path.back() == name && column.lengths.empty() &&
               column.problem.empty() &&
               (column.typeName == "null" || (column.dtype == DType::String && column.meaning == meaning));
    };
    return isField(files, "bytes", Meaning::Binary) && isField(paths, "path", Meaning::Plain);
}

Array pictureColumn(const ColumnPlan& files, const ColumnPlan* paths, const Input& input) {
    const StoredColumnPtr stored = files.stored;
    ArrayPtr names;
    if (paths && paths->stored->column.dtype == DType::String)
        names = std::make_shared<const Array>(arrayOfColumn({.stored = paths->stored}));
    const Neighbours neighbours{input.store, fs::path(input.key).parent_path()};
    const auto read = [=](std::span<const int64_t> rows, Job& job) {
        std::vector<Result<Bytes>> found;
        const auto fileOf = [&](int64_t i, const HeldRun& run, int64_t row) {
            if (!run.levels[0].isMissing(row)) {
                const std::string_view file = run.stringAt(row);
                return run.frame().part(file.data() - run.frame().text().data(), std::ssize(file));
            }
            const Block name = names ? readWithValidity(*names, {Range::only(rows[i])}, job) : Block();
            if (!names || name.isMissing(0))
                fail(ErrorKind::Usage, "it is missing");
            return neighbours.picture(name.textAt(0), job);
        };
        stored->forEachRow(
            std::ssize(rows), [&](int64_t i) { return rows[i]; }, job,
            [&](int64_t i, const Result<HeldRun>& run, int64_t row) {
                found.push_back(!run ? run.error() : attempt([&] { return fileOf(i, *run, row); }));
            });
        return found;
    };
    Array encoded = arrayOfColumn(files);
    if (paths)
        encoded.name.resize(encoded.name.rfind('/'));
    Array pictures = pictureArray(encoded.name, stored->file().rows(), {read, names});
    pictures.storage = encoded.storage;
    if (encoded.validity && (!names || names->validity)) {
        pictures.validity = presenceOf(stored, names);
        pictures.layout = presentItems(*pictures.items(), pictures.validity);
    }
    pictures.raw = std::make_shared<const Array>(std::move(encoded));
    return pictures;
}

} // namespace tg::columnar

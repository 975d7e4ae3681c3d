#include "core/export/picture_files.h"

#include "core/engine/pictures.h"
#include "core/engine/slicer.h"
#include "core/io/output/output_file.h"
#include "core/io/output/protected_files.h"
#include "core/io/pictures/encoded_picture.h"
#include "core/work/job.h"

#include <QRegularExpression>

#include <set>

namespace tg {
namespace {

/// As `pictureFormatOf` names it. Empty for any other name.
std::string formatNamedBy(const std::string& path) {
    static const std::map<QString, std::string> formats{{"bmp", "bmp"},   {"gif", "gif"},  {"jpeg", "jpeg"},
                                                        {"jpg", "jpeg"},  {"png", "png"},  {"tif", "tiff"},
                                                        {"tiff", "tiff"}, {"webp", "webp"}};
    const auto found =
        formats.find(QString::fromStdString(path).section(u'.', 1).section(u'.', -1).toLower());
    return found != formats.end() ? found->second : "";
}

/// A path from a file may lead anywhere, hide itself, or pass for an option.
std::string safePath(const std::string& path, bool keepsFolders) {
    static const QRegularExpression unsafe(QStringLiteral(R"(^[-.\s]+|[^\p{L}\p{M}\p{N} ._+=,@()-]+)"));
    constexpr int deepest = 8;
    constexpr int longest = 70; // Each may take three bytes, of the 255 that a name can have.
    QStringList parts = QString::fromStdString(path).split(u'/', Qt::SkipEmptyParts);
    parts.removeIf([](const QString& part) { return part == u"." || part == u".."; });
    parts = parts.last(std::min<qsizetype>(parts.size(), keepsFolders ? deepest : 1));
    for (QString& part : parts)
        part = part.right(longest).replace(unsafe, u"_"_qs);
    return parts.join(u'/').toStdString();
}

/// Each name is that of one file, and of no folder.
class FileNames {
public:
    std::string take(const std::string& wanted, int64_t index) {
        const std::filesystem::path given = wanted;
        std::filesystem::path name;
        // Only a file's name ends as a picture's does, so that none is in a folder's way.
        for (const std::filesystem::path& part : given.parent_path())
            name /= part.string() + (formatNamedBy(part).empty() ? "" : "_");
        name /= given.filename();
        while (!m_taken.insert(name).second)
            name.replace_filename(
                fmt::format("{}_{}{}", name.stem().string(), index, name.extension().string()));
        return name;
    }

private:
    std::set<std::string> m_taken;
};

} // namespace

bool isNamedAsPictureFile(const std::string& path) {
    const std::string format = formatNamedBy(path);
    return !format.empty() && format != "png";
}

void exportPictureFile(const Array& pictures, int64_t index, const std::string& path, Job& job) {
    const Bytes file = within(picturePlace(*pictures.pictures(), index, job),
                              [&] { return pictureFileAt(pictures, index, job); });
    const std::string_view format = pictureFormatOf(file.text());
    if (const std::string named = formatNamedBy(path); !named.empty() && !format.empty() && named != format)
        fail(ErrorKind::Usage, "{} is a {} file, so it cannot be saved as {}; end the name in .{} or .png",
             picturePlace(*pictures.pictures(), index, job), format, inQuotes(path), format);
    OutputFile out(path);
    requireUnprotected(path, job);
    out.write(file.text());
    out.commit();
}

void requireEmptyFolder(const OutputFolder& out, const std::string& path) {
    if (!out.oldNames().empty())
        fail(ErrorKind::Usage, "the folder {} is not empty; choose a new one", inQuotes(path));
}

void writePictureFiles(const Array& pictures, std::span<const int64_t> indices, const OutputFolder& out,
                       Job& job, const std::function<std::string(int64_t)>& folderOf) {
    std::vector<int64_t> present;
    std::ranges::copy_if(indices, std::back_inserter(present), [&](int64_t index) {
        return !pictures.validity ||
               readBox(*pictures.validity, {Range::only(index)}, job).data.data()[0] != 0;
    });
    const PictureFiles& files = *pictures.pictures();
    FileNames names;
    // In order, so that the same file gets the plain name each time.
    const AxisCuts runs = AxisCuts::every(8, std::ssize(present));
    job.expect(std::ssize(present));
    for (int64_t run = 0; run < runs.parts(); ++run) {
        const std::span some = std::span(present).subspan(runs.begin(run), runs.end(run) - runs.begin(run));
        for (size_t i = 0; const Result<Bytes>& file : files.read(some, job)) {
            job.checkCancelled();
            const int64_t index = some[i++];
            if (!file)
                throw file.error().within(picturePlace(files, index, job));
            std::string name = safePath(picturePath(files, index, job), !folderOf);
            name = name.empty() ? fmt::format("{:05}", index) : name;
            if (const std::string_view format = pictureFormatOf(file->text()); formatNamedBy(name).empty())
                name += format.empty() ? ".bin" : format == "jpeg" ? ".jpg" : fmt::format(".{}", format);
            out.write(names.take(folderOf ? folderOf(index) + "/" + name : name, index), file->text());
            job.advance(1);
        }
    }
}

void exportPictureFiles(const Array& pictures, std::span<const int64_t> indices, const std::string& folder,
                        Job& job) {
    OutputFolder out(folder);
    requireEmptyFolder(out, folder);
    writePictureFiles(pictures, indices, out, job);
    out.commit();
}

} // namespace tg

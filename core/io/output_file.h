#pragma once

#include <memory>
#include <string>
#include <string_view>

class QSaveFile;

namespace tg {

/// A file that takes its name only on `commit`. Until then, and if that never comes, whatever had
/// the name stays as it was.
class OutputFile {
public:
    /// Refuses a path that is open as a source.
    explicit OutputFile(const std::string& path);
    ~OutputFile();

    void write(std::string_view bytes);
    /// Replaces bytes that were written before.
    void overwrite(int64_t offset, std::string_view bytes);
    int64_t position() const;
    void commit();

private:
    void require(bool succeeded) const;

    std::string m_path;
    std::unique_ptr<QSaveFile> m_file;
};

} // namespace tg

#pragma once

#include <memory>
#include <string>
#include <string_view>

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
    /// Waits until the disk has it all, which `commit` does too. A disk may say only now that it is full.
    void sync();
    void commit();

private:
    struct Draft;

    void require(bool succeeded) const;

    std::string m_path;
    std::unique_ptr<Draft> m_file;
};

} // namespace tg

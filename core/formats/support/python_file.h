#pragma once

#include "core/base/location.h"
#include "core/formats/support/python_script.h"
#include "core/io/stores/store.h"

namespace tg {

/// The way to an array's file, through folders, archives, compression and URLs, as lines of Python.
class PythonFile {
public:
    /// What a library needs: any stream, a file that can seek, or a path.
    enum class Need { Stream, Seeking, Path };

    /// `files` are those of the array's Origin. It looks at each, as content decides what a file is.
    PythonFile(const Location& location, const std::vector<std::string>& files, Job& job);

    /// Adds the lines that lead to the file, and gives the expression for a path or an open file.
    std::string open(PythonScript& script, Need need) const { return follow(script, m_steps.size(), need); }
    /// If the file is a member of a zip: the same for the zip, and the member's name.
    std::optional<std::pair<std::string, std::string>> openZip(PythonScript& script) const;

    bool isLocalPath() const { return m_steps.size() == 1 && m_steps[0].kind == Step::Path; }
    /// Decompressed. Null for a folder.
    const ByteSourcePtr& bytes() const { return m_bytes; }

private:
    struct Step {
        enum Kind { Path, Url, UrlWithoutRanges, Member, TarMember, Unpack };
        Kind kind;
        std::string text;
    };

    void reach(const Location& location, Job& job);
    void unpack(Job& job);
    std::string follow(PythonScript& script, size_t steps, Need need) const;

    std::vector<Step> m_steps;
    ByteSourcePtr m_bytes;
};

} // namespace tg

#pragma once

#include <QTemporaryDir>

#include <string>
#include <vector>

namespace tg::test {

/// A path below tests/fixtures.
std::string fixture(const std::string& name);
/// Each file or folder below tests/fixtures that has a NAME.expected.json beside it, as "FORMAT/NAME".
std::vector<std::string> describedFixtures();
/// The path of a program that this build made.
std::string program(const std::string& name);
/// A file of Debian's dataset-fashion-mnist, or its folder.
std::string fashionMnist(const std::string& name = {});

/// Both throw on failure.
std::string readFile(const std::string& path);
void writeFile(const std::string& path, std::string_view bytes);

/// A temporary folder that goes, with its contents, when this does.
class Scratch {
public:
    std::string path(const std::string& name = {}) const;
    /// Writes a file, and any folders that lead to it, and gives its path.
    std::string write(const std::string& name, std::string_view bytes) const;

private:
    QTemporaryDir m_folder;
};

} // namespace tg::test

#include "support.h"

#include <sys/wait.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace fs = std::filesystem;

namespace {

struct ScratchFolder {
    std::string path = fs::temp_directory_path() / "ctas-test-XXXXXX";
    ScratchFolder() {
        if (mkdtemp(path.data()) == nullptr) throw std::runtime_error("cannot create " + path);
    }
    ~ScratchFolder() {
        std::error_code ignored;
        fs::remove_all(path, ignored);
    }
};

} // namespace

std::string scratch_path(const std::string &name) {
    static const ScratchFolder folder;
    return folder.path + "/" + name;
}

std::string scratch_file(const std::string &name, const std::string &content) {
    std::string path = scratch_path(name);
    std::ofstream(path, std::ios::binary) << content;
    return path;
}

std::string file_content(const std::string &path) {
    std::ostringstream content;
    content << std::ifstream(path, std::ios::binary).rdbuf();
    return content.str();
}

std::string built_path(const std::string &name) {
    return fs::read_symlink("/proc/self/exe").parent_path() / name;
}

std::string shared_path(const std::string &name) {
    return "../shared/" + name;
}

bool exists(const std::string &path) {
    return fs::exists(path);
}

Outcome run_shell(const std::string &line) {
    const std::string out = scratch_path("stdout");
    const std::string err = scratch_path("stderr");
    const std::string command = "exec >" + out + " 2>" + err + "; " + line;
    const int status = std::system(command.c_str()); // NOLINT(cert-env33-c): as a user's shell does
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, file_content(out), file_content(err)};
}

Outcome run_ctas(const std::string &arguments) {
    return run_shell(built_path("ctas") + " " + arguments);
}

testing::AssertionResult contains(const std::string &text, const std::string &part) {
    if (text.find(part) != std::string::npos) return testing::AssertionSuccess();
    return testing::AssertionFailure() << '"' << part << "\" is not in \"" << text << '"';
}

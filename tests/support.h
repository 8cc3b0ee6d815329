// What many tests need. The suite runs from the root of the checkout.
#pragma once

#include <gtest/gtest.h>

#include <string>

// A path in a folder that is removed when the suite ends.
std::string scratch_path(const std::string &name);

// Writes a file there and returns its path.
std::string scratch_file(const std::string &name, const std::string &content);

std::string file_content(const std::string &path);

// A file that `make` put beside the test program.
std::string built_path(const std::string &name);

// A path in the reference data beside the checkout, which may be absent.
std::string shared_path(const std::string &name);
bool exists(const std::string &path);
#define SKIP_WITHOUT(path)                                                                         \
    if (!exists(path)) GTEST_SKIP() << (path) << " is absent"

struct Outcome {
    int status;
    std::string out;
    std::string err;
};

// Runs a line of the shell.
Outcome run_shell(const std::string &line);

// Runs the built command, with arguments as a shell would split them.
Outcome run_ctas(const std::string &arguments);

testing::AssertionResult contains(const std::string &text, const std::string &part);

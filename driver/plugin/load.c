#include "plugin/load.h"

#include "scratch/save.h"
#include "scratch/scratch.h"
#include "tune/files.h"

#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

/* The command carries ctas/policy.h, so a policy compiles wherever the command has been put. */
static const unsigned char HEADER[] = {
#include "generated/policy_header.inc"
};

static bool ends_with(const char *text, const char *end) {
    const size_t length = strlen(text);
    return length >= strlen(end) && strcmp(text + length - strlen(end), end) == 0;
}

bool plugin_is_file(const char *key, const char *value) {
    return strcmp(key, "policy") == 0 && strpbrk(value, "./") != NULL;
}

/* A name that a compiler cannot take for an option, nor dlopen for a library to search for. */
static tune_path plain_path(const char *path) {
    return tune_path_of("%s%s", path[0] == '/' || path[0] == '.' ? "" : "./", path);
}

static ctas_status await_compiler(pid_t process, const char *source, ctas_error *error) {
    int outcome = -1;
    while (waitpid(process, &outcome, 0) < 0 && errno == EINTR) continue;
    return outcome == 0 ? CTAS_OK : ctas_fail(error, CTAS_BAD_INPUT, "%s does not compile", source);
}

static ctas_status compile(const char *source, const scratch_folder *folder,
                           const tune_path *library, ctas_error *error) {
    enum { MOST_WORDS = 48 }; /* of $CC */
    const tune_path input = plain_path(source);
    /* Without contraction, a policy's arithmetic gives the same results on every processor. */
    const char *const flags[] = {"-O2",
                                 "-shared",
                                 "-fPIC",
                                 "-ffp-contract=off",
                                 "-Wall",
                                 "-Werror=incompatible-pointer-types",
                                 "-Werror=return-type",
                                 "-Werror=implicit-function-declaration",
                                 "-I",
                                 folder->path,
                                 "-o",
                                 library->text,
                                 input.text,
                                 "-lm",
                                 NULL};
    const char *named = getenv("CC"), *words[MOST_WORDS + sizeof flags / sizeof *flags] = {"cc"};
    tune_path command = tune_path_of("%s", named != NULL ? named : "");
    size_t count = 0;
    for (char *rest = NULL, *word = strtok_r(command.text, " \t", &rest);
         word != NULL && count < MOST_WORDS; word = strtok_r(NULL, " \t", &rest))
        words[count++] = word;
    memcpy(words + (count > 0 ? count : 1), flags, sizeof flags);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    signal(SIGCHLD, SIG_DFL); /* if it came ignored, there would be nothing to wait for */
    pid_t process = 0;
    const int cause = posix_spawnp(&process, words[0], &actions, NULL, (char **)words, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (cause == 0) return await_compiler(process, source, error);
    return ctas_fail(error, CTAS_UNAVAILABLE,
                     "cannot run %s to compile %s: %s; install a C compiler (apt install gcc), set "
                     "CC, or give a policy that was compiled elsewhere as FILE.so",
                     words[0], source, strerror(cause));
}

static ctas_status open_library(const char *library, const char *name, const ctas_policy **policy,
                                ctas_error *error) {
    void *handle = dlopen(plain_path(library).text, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (handle == NULL)
        return ctas_fail(error, CTAS_BAD_INPUT, "cannot load %s: %s", name, dlerror());
    *policy = dlsym(handle, "ctas_plugin");
    dlclose(handle);
    if (*policy != NULL) return CTAS_OK;
    return ctas_fail(error, CTAS_BAD_INPUT,
                     "%s is no policy: it lacks `const ctas_policy ctas_plugin`, not static", name);
}

static ctas_status open_source(const char *source, const ctas_policy **policy, ctas_error *error) {
    scratch_folder folder;
    ctas_status status = scratch_make(&folder, error);
    if (status != CTAS_OK) return status;
    const tune_path library = tune_path_of("%s/policy.so", folder.path);
    mkdir(tune_path_of("%s/ctas", folder.path).text, 0700); /* if it fails, so does the next line */
    status = ctas_file_save(tune_path_of("%s/ctas/policy.h", folder.path).text, HEADER,
                            sizeof HEADER, error);
    if (status == CTAS_OK) status = compile(source, &folder, &library, error);
    if (status == CTAS_OK) status = open_library(library.text, source, policy, error);
    scratch_remove(&folder);
    return status;
}

ctas_status plugin_load(const char *path, const ctas_policy **policy, ctas_error *error) {
    if (!ends_with(path, ".c") && !ends_with(path, ".so"))
        return ctas_fail(error, CTAS_BAD_INPUT, "%s: a policy's file must end in .c or .so", path);
    if (access(path, R_OK) != 0)
        return ctas_fail(error, CTAS_BAD_INPUT, "%s: %s", path, strerror(errno));
    return ends_with(path, ".c") ? open_source(path, policy, error)
                                 : open_library(path, path, policy, error);
}

static void on_crash(int number) {
    static const char hint[] = "ctas: the run crashed, most likely in your policy; gdb finds the "
                               "line if you compile it with -g and give it as FILE.so\n";
    (void)number;
    (void)!write(STDERR_FILENO, hint, sizeof hint - 1);
    _exit(CTAS_FAILED);
}

/* On a stack of its own, since the policy may have used up the usual one. */
static void catch_crashes(void) {
    static const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT};
    static char stack[1 << 16];
    stack_t present; /* a sanitizer brings its own */
    if (sigaltstack(NULL, &present) == 0 && (present.ss_flags & SS_DISABLE) != 0)
        sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    const struct sigaction action = {.sa_handler = on_crash, .sa_flags = SA_ONSTACK};
    for (size_t i = 0; i < sizeof crashes / sizeof *crashes; i++)
        sigaction(crashes[i], &action, NULL);
}

ctas_status plugin_set_key(ctas_settings *settings, const char *key, const char *value,
                           ctas_error *error) {
    if (!plugin_is_file(key, value)) return ctas_settings_set(settings, key, value, error);
    const ctas_policy *policy = NULL;
    const ctas_status status = plugin_load(value, &policy, error);
    if (status != CTAS_OK) return status;
    catch_crashes();
    return ctas_settings_set_policy(settings, value, policy, error);
}

ctas_status plugin_check_backend(const ctas_settings *settings, const char *backend,
                                 ctas_error *error) {
    ctas_setting key;
    for (size_t i = 0; strcmp(backend, "c") != 0 && ctas_settings_get(settings, i, &key); i++)
        if (plugin_is_file(key.name, key.value))
            return ctas_fail(
                error, CTAS_BAD_INPUT,
                "--backend %s cannot run policy %s: it is C alone, and has no RTL twin; "
                "use --backend c, where the checker still watches it",
                backend, key.value);
    return CTAS_OK;
}

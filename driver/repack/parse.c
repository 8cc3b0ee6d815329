#include "repack/parse.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

#define PRELUDE "/ctas/prelude.cuh"
#define DEFINES "/ctas/defines.h"

static const char prelude[] = {
#include "generated/prelude.inc"
};

typedef struct {
    CXCursor *items;
    int count, room;
} collector;

static enum CXChildVisitResult collect(CXCursor child, CXCursor parent, CXClientData data) {
    (void)parent;
    collector *c = data;
    if (c->count < c->room) c->items[c->count] = child;
    c->count++;
    return CXChildVisit_Continue;
}

cursors children_of(job *j, CXCursor parent) {
    collector counted = {0};
    clang_visitChildren(parent, collect, &counted);
    collector all = {NEW(j, CXCursor, counted.count), 0, counted.count};
    if (counted.count > 0) clang_visitChildren(parent, collect, &all);
    return (cursors){all.items, all.room, all.room};
}

extent extent_of(CXCursor cursor) {
    const CXSourceRange range = clang_getCursorExtent(cursor);
    extent e;
    clang_getExpansionLocation(clang_getRangeStart(range), &e.file, NULL, NULL, &e.first);
    clang_getFileLocation(clang_getRangeEnd(range), NULL, NULL, NULL, &e.end);
    return e;
}

unsigned offset_of(CXCursor cursor) {
    unsigned offset = 0;
    clang_getExpansionLocation(clang_getCursorLocation(cursor), NULL, NULL, NULL, &offset);
    return offset;
}

static place place_of_location(job *j, CXSourceLocation location) {
    CXFile file = NULL;
    unsigned line = 0;
    clang_getExpansionLocation(location, &file, &line, NULL, NULL);
    return (place){file != NULL ? text_taken(j, clang_getFileName(file)) : NULL, line};
}

place place_of(job *j, CXCursor cursor) {
    return place_of_location(j, clang_getCursorLocation(cursor));
}

place place_in(job *j, const program *p, extent at) {
    return place_of_location(j, clang_getLocationForOffset(p->unit, at.file, at.first));
}

const char *name_of(job *j, CXCursor cursor) {
    return text_taken(j, clang_getCursorSpelling(cursor));
}

const char *namespace_of(job *j, CXCursor declaration) {
    const CXCursor parent = clang_getCursorSemanticParent(declaration);
    if (parent.kind == CXCursor_TranslationUnit) return "";
    const bool transparent = parent.kind == CXCursor_UnexposedDecl ||
                             parent.kind == CXCursor_LinkageSpec ||
                             (parent.kind == CXCursor_EnumDecl && !clang_EnumDecl_isScoped(parent));
    if (!transparent && parent.kind != CXCursor_Namespace) return NULL;
    const char *outer = namespace_of(j, parent), *name = name_of(j, parent);
    if (outer == NULL || transparent || *name == '\0') return outer;
    return text_of(j, "%s%s::", outer, name);
}

static words annotations_of(job *j, CXCursor declaration) {
    words found = {0};
    if (!clang_isDeclaration(declaration.kind)) return found;
    const cursors children = children_of(j, declaration);
    for (int i = 0; i < children.count; i++)
        if (children.items[i].kind == CXCursor_AnnotateAttr)
            PUSH(j, found, name_of(j, children.items[i]));
    return found;
}

const char *annotation_of(job *j, CXCursor declaration) {
    const words found = annotations_of(j, declaration);
    return found.count > 0 ? found.items[0] : "";
}

bool annotated(job *j, CXCursor declaration, const char *word) {
    const words found = annotations_of(j, declaration);
    return listed(&found, word);
}

bool in_prelude(CXCursor declaration) {
    CXFile file = NULL;
    clang_getExpansionLocation(clang_getCursorLocation(declaration), &file, NULL, NULL, NULL);
    if (file == NULL) return false;
    return clang_File_isEqual(file,
                              clang_getFile(clang_Cursor_getTranslationUnit(declaration), PRELUDE));
}

bool is_function(CXCursor cursor) {
    return cursor.kind == CXCursor_FunctionDecl || cursor.kind == CXCursor_FunctionTemplate ||
           cursor.kind == CXCursor_CXXMethod || cursor.kind == CXCursor_Constructor ||
           cursor.kind == CXCursor_Destructor || cursor.kind == CXCursor_ConversionFunction;
}

bool is_local(CXCursor declaration) {
    return is_function(clang_getCursorLexicalParent(declaration));
}

CXType type_of(CXCursor cursor) {
    return clang_getCanonicalType(clang_getCursorType(cursor));
}

bool is_array_type(CXType type) {
    return type.kind == CXType_ConstantArray || type.kind == CXType_IncompleteArray ||
           type.kind == CXType_DependentSizedArray || type.kind == CXType_VariableArray;
}

bool is_reference_type(CXType type) {
    return type.kind == CXType_LValueReference || type.kind == CXType_RValueReference;
}

bool is_constant_type(CXType type) {
    return clang_isConstQualifiedType(type) ||
           (is_array_type(type) && is_constant_type(clang_getArrayElementType(type)));
}

bool constant_value(CXCursor expression, long long *value) {
    CXEvalResult result = clang_Cursor_Evaluate(expression);
    const bool known = result != NULL && clang_EvalResult_getKind(result) == CXEval_Int;
    if (known) *value = clang_EvalResult_getAsLongLong(result);
    if (result != NULL) clang_EvalResult_dispose(result);
    return known;
}

const parse_error *error_within(const program *p, extent where) {
    for (int i = 0; i < p->errors.count; i++) {
        const extent at = p->errors.items[i].at;
        if (at.first >= where.first && at.first < where.end &&
            clang_File_isEqual(at.file, where.file))
            return &p->errors.items[i];
    }
    return NULL;
}

static void gather_errors(job *j, program *p) {
    CXDiagnosticSet all = clang_getDiagnosticSetFromTU(p->unit);
    for (unsigned i = 0; i < clang_getNumDiagnosticsInSet(all); i++) {
        CXDiagnostic diagnostic = clang_getDiagnosticInSet(all, i);
        if (clang_getDiagnosticSeverity(diagnostic) < CXDiagnostic_Error) continue;
        parse_error e = {.message = text_taken(j, clang_getDiagnosticSpelling(diagnostic))};
        clang_getExpansionLocation(clang_getDiagnosticLocation(diagnostic), &e.at.file, NULL, NULL,
                                   &e.at.first);
        PUSH(j, p->errors, e);
    }
}

static bool holds_declarations(enum CXCursorKind kind) {
    return kind == CXCursor_Namespace || kind == CXCursor_UnexposedDecl ||
           kind == CXCursor_LinkageSpec || kind == CXCursor_StructDecl ||
           kind == CXCursor_ClassDecl || kind == CXCursor_UnionDecl ||
           kind == CXCursor_ClassTemplate || kind == CXCursor_FriendDecl ||
           kind == CXCursor_ClassTemplatePartialSpecialization;
}

static void gather_declarations(job *j, program *p, CXCursor scope) {
    const cursors children = children_of(j, scope);
    for (int i = 0; i < children.count; i++) {
        const CXCursor child = children.items[i];
        if (!clang_isDeclaration(child.kind)) continue;
        if (holds_declarations(child.kind)) gather_declarations(j, p, child);
        if (clang_isInvalidDeclaration(child)) PUSH(j, p->invalid, child);
        if (!is_function(child)) continue;
        if (!in_prelude(child) && clang_isCursorDefinition(child)) PUSH(j, p->functions, child);
        if (in_prelude(child) && namespace_of(j, child) == NULL) PUSH(j, p->methods, child);
    }
}

/* Plain C++ for the GPU's target: nvcc, not clang, is the judge of what CUDA allows. */
static words arguments_for(job *j) {
    static const char *const fixed[] = {
        "-xc++",        "-std=gnu++17",        "--target=nvptx64", "-nostdinc",     "-w",
        "-fno-builtin", "-fno-spell-checking", "-ferror-limit=0",  "-Wno-register", "-include",
        PRELUDE,        "-Wno-c++11-narrowing"};
    const ctas_repack_request *request = j->request;
    words arguments = {0};
    for (size_t i = 0; i < CTAS_COUNT_OF(fixed); i++) PUSH(j, arguments, fixed[i]);
    for (int i = 0; i < request->folder_count; i++)
        /* The toolkit's own headers would clash with the prelude. */
        if (access(text_of(j, "%s/cuda_runtime_api.h", request->folders[i]), F_OK) != 0)
            PUSH(j, arguments, text_of(j, "-I%s", request->folders[i]));
    for (int i = 0; i < j->own_names.count; i++)
        PUSH(j, arguments,
             text_of(j, "-D%s=ctas_%s", j->own_names.items[i], j->own_names.items[i]));
    PUSH(j, arguments, "-include" DEFINES);
    return arguments;
}

const char *definition_for(job *j, const char *define) {
    const int name = (int)strcspn(define, "=");
    return text_of(j, "define %.*s %s", name, define,
                   define[name] != '\0' ? define + name + 1 : "1");
}

/* These come after the prelude, which -DT=float would wreck. */
static const char *defines_for(job *j) {
    words lines = {0};
    for (int i = 0; i < j->own_names.count; i++)
        PUSH(j, lines, text_of(j, "#undef %s\n", j->own_names.items[i]));
    for (int i = 0; i < j->request->define_count; i++)
        PUSH(j, lines, text_of(j, "#%s\n", definition_for(j, j->request->defines[i])));
    return text_joined(j, &lines, "");
}

bool yield_names(job *j, const program *p) {
    for (int i = 0; i < p->errors.count; i++) {
        const parse_error *e = &p->errors.items[i];
        size_t size = 0;
        const char *text =
            e->at.file != NULL ? clang_getFileContents(p->unit, e->at.file, &size) : NULL;
        if (text == NULL ||
            !(strstr(e->message, "redefinition") || strstr(e->message, "conflicts with") ||
              strstr(e->message, "differ only in")))
            continue;
        size_t end = e->at.first;
        while (end < size && (isalnum((unsigned char)text[end]) || text[end] == '_')) end++;
        const char *name = text_part(j, text + e->at.first, end - e->at.first);
        if (*name != '\0' && !listed(&j->own_names, name)) PUSH(j, j->own_names, name);
    }
    return j->own_names.count > 0;
}

program parse(job *j, const char *text, CXTranslationUnit *owner) {
    const words arguments = arguments_for(j);
    const char *defines = defines_for(j);
    LIST(struct CXUnsavedFile) files = {0};
    PUSH(j, files, (struct CXUnsavedFile){PRELUDE, prelude, sizeof prelude});
    PUSH(j, files, (struct CXUnsavedFile){DEFINES, defines, strlen(defines)});
    if (text != NULL) PUSH(j, files, (struct CXUnsavedFile){j->request->path, text, strlen(text)});
    for (int i = text != NULL; i < j->fenced_names.count; i++) {
        const char *fenced = j->fenced_texts.items[i];
        PUSH(j, files, (struct CXUnsavedFile){j->fenced_names.items[i], fenced, strlen(fenced)});
    }
    /* The record holds the ranges that #if skipped, which only the first parse needs. */
    const unsigned options = CXTranslationUnit_KeepGoing |
                             (text == NULL ? CXTranslationUnit_DetailedPreprocessingRecord : 0U);
    clang_disposeTranslationUnit(*owner);
    *owner = NULL;
    if (clang_parseTranslationUnit2(j->index, j->request->path, arguments.items, arguments.count,
                                    files.items, (unsigned)files.count, options,
                                    owner) != CXError_Success)
        refuse(j, (place){0}, "libclang cannot parse it");
    program p = {.unit = *owner};
    gather_errors(j, &p);
    gather_declarations(j, &p, clang_getTranslationUnitCursor(p.unit));
    return p;
}

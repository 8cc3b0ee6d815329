/* Inline PTX is kept only if every instruction in it is known to concern the thread alone. */
#include "repack/kernel.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST = 4096 };

static const char private_opcodes[] =
    "add addc sub subc mul mad madc mul24 mad24 fma div rem abs neg min max popc clz bfind brev "
    "bfe "
    "bfi dp4a dp2a sad rcp sqrt rsqrt sin cos lg2 ex2 tanh copysign testp set setp selp slct and "
    "or "
    "xor not lop3 shf shl shr mov prmt cvt cvta ld ldu st red prefetch membar fence";

static bool harmless_instruction(const char *text) {
    text += strspn(text, " {}");
    if (*text == '@') text += strcspn(text, " ") + strspn(text + strcspn(text, " "), " ");
    if (*text == '\0' || starts_with(text, ".reg")) return true;
    char opcode[16];
    snprintf(opcode, sizeof opcode, "%.*s", (int)strcspn(text, ". "), text);
    if (!among(opcode, private_opcodes)) return false;
    /* These loads serve to watch other threads. */
    if (strstr(text, ".volatile") || strstr(text, ".acquire") || strstr(text, ".relaxed") ||
        strstr(text, ".cv.") || strstr(text, ".cg."))
        return false;
    for (const char *at = text; (at = strchr(at, '%')) != NULL; at++)
        if (isalpha((unsigned char)at[1]) && !starts_with(at, "%clock") &&
            !starts_with(at, "%globaltimer") && !starts_with(at, "%smid"))
            return false;
    return true;
}

bool harmless_assembly(const tokens *code, int first, int end) {
    char text[LONGEST] = "";
    size_t length = 0;
    for (int i = find(code, first, end, "(") + 1; i < end && !is(code, i, ": :: )"); i++) {
        const char *piece = text_at(code, i);
        if (*piece != '"' || length + strlen(piece) >= sizeof text) return false;
        for (piece++; piece[0] != '\0' && piece[1] != '\0'; piece++) {
            const bool blank = *piece == '\\' || *piece == '\t';
            piece += *piece == '\\';
            text[length++] = (char)(blank ? ' ' : *piece);
        }
    }
    char *rest = NULL;
    for (char *one = strtok_r(text, ";", &rest); one != NULL; one = strtok_r(NULL, ";", &rest))
        if (!harmless_instruction(one)) return false;
    return true;
}

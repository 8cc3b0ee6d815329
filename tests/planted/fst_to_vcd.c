/* Prints an FST file as VCD, through the reader that GTKWave uses. */
#include <gtkwave/fstapi.h>

int main(int argc, char **argv) {
    void *fst = argc == 2 ? fstReaderOpen(argv[1]) : NULL;
    if (fst == NULL || !fstReaderProcessHier(fst, stdout)) return 1;
    fstReaderSetFacProcessMaskAll(fst);
    const int read = fstReaderIterBlocks(fst, NULL, NULL, stdout);
    fstReaderClose(fst);
    return read ? 0 : 1;
}

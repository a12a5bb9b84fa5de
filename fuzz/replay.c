/* Runs a fuzz target on some files, without libFuzzer. */
#include "fuzz.h"

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        struct stat status;
        FILE *file = fopen(argv[i], "rb");
        REQUIRE(file && fstat(fileno(file), &status) == 0);
        /* Of its exact size, so that a sanitiser sees a read past the end. */
        const size_t size = (size_t)status.st_size;
        uint8_t *data = malloc(size);
        REQUIRE(data && fread(data, 1, size, file) == size && fclose(file) == 0);
        printf("%s\n", argv[i]);
        fflush(stdout);
        LLVMFuzzerTestOneInput(data, size);
        free(data);
    }
    return argc < 2;
}

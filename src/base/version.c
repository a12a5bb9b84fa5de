#include "multum/context.h"

const char *multum_version(void) {
    return MULTUM_VERSION;
}

/* What the machine lets this process have. */
#ifndef MT_BASE_MACHINE_H
#define MT_BASE_MACHINE_H

#include <stdint.h>

/* Bytes: physical memory, or a container's limit if that is less. It reads several files. */
uint64_t mt_machine_memory(void);

/* At least 1. */
int mt_available_cores(void);

/* From some fixed moment, on a clock that is never set. */
double mt_seconds(void);

#endif

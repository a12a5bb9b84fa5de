#include "base/machine.h"

#include <pthread.h>
#include <sched.h>
#include <time.h>
#include <unistd.h>

int mt_available_cores(void) {
#ifdef CPU_COUNT
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return CPU_COUNT(&allowed);
#endif
#ifdef _WIN32
    const int cores = pthread_num_processors_np();
#else
    const int cores = (int)sysconf(_SC_NPROCESSORS_ONLN);
#endif
    return cores > 1 ? cores : 1;
}

double mt_seconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

#ifdef _WIN32
#include <windows.h>

uint64_t mt_machine_memory(void) {
    MEMORYSTATUSEX status = {.dwLength = sizeof status};
    return GlobalMemoryStatusEx(&status) ? status.ullTotalPhys : SIZE_MAX;
}
#else
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LINE_SIZE = 1024 };

/* Each cgroup above ours limits it too. A container may see its own as the root, and then has no
 * folders for the rest of the path. */
static uint64_t least_limit(const char *mount, char *group, const char *name, uint64_t least) {
    for (char *end = group + strcspn(group, "\n"); end; end = strrchr(group, '/')) {
        char path[2 * LINE_SIZE], text[32];
        *end = '\0';
        snprintf(path, sizeof path, "/sys/fs/cgroup%s%s/%s", mount, group, name);
        FILE *file = fopen(path, "re");
        if (!file)
            continue;
        const uint64_t limit = fgets(text, sizeof text, file) ? strtoull(text, NULL, 10) : 0;
        fclose(file);
        if (limit && limit < least) /* "max" reads as 0 */
            least = limit;
    }
    return least;
}

uint64_t mt_machine_memory(void) {
    uint64_t memory = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    FILE *groups = fopen("/proc/self/cgroup", "re");
    if (!groups)
        return memory;
    for (char line[LINE_SIZE]; fgets(line, sizeof line, groups);) {
        char *group = strchr(line, '/');
        if (group && strncmp(line, "0::", 3) == 0) /* version 2 */
            memory = least_limit("", group, "memory.max", memory);
        else if (group && strstr(line, ":memory:"))
            memory = least_limit("/memory", group, "memory.limit_in_bytes", memory);
    }
    fclose(groups);
    return memory;
}
#endif

/* Locks and thread identities, so that no other folder names the system's. */
#ifndef MT_BASE_LOCK_H
#define MT_BASE_LOCK_H

#include <pthread.h>
#include <stdbool.h>

typedef pthread_mutex_t mt_mutex;
#define MT_UNLOCKED PTHREAD_MUTEX_INITIALIZER

static inline void mt_lock(mt_mutex *mutex) {
    pthread_mutex_lock(mutex);
}

static inline void mt_unlock(mt_mutex *mutex) {
    pthread_mutex_unlock(mutex);
}

typedef pthread_t mt_thread_id;

static inline mt_thread_id mt_current_thread(void) {
    return pthread_self();
}

static inline bool mt_is_current_thread(mt_thread_id thread) {
    return pthread_equal(pthread_self(), thread);
}

#endif

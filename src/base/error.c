/* A call's error message. */
#include "base/call.h"
#include "base/maths.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *multum_status_text(multum_status status) {
#define STATUS_TEXT(name, text) text,
    static const char *const texts[] = {MULTUM_STATUS_LIST(STATUS_TEXT)};
    return (size_t)status < MT_COUNT(texts) ? texts[status] : "unknown status";
}

void mt_record_error(mt_call *call, multum_status status, const char *format, ...) {
    int expected = MULTUM_OK;
    if (!atomic_compare_exchange_strong(&call->status, &expected, (int)status) || !call->error)
        return;
    size_t length = 0;
    if (call->subject) {
        /* A long path keeps its end, and leaves room for the cause. */
        const size_t room = MULTUM_ERROR_SIZE / 2, whole = strlen(call->subject);
        const size_t cut = whole > room ? whole - room : 0;
        length = (size_t)snprintf(call->error, MULTUM_ERROR_SIZE, "%s%s: ", cut ? "..." : "",
                                  call->subject + cut);
    }
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(call->error + length, MULTUM_ERROR_SIZE - length, format, arguments);
    va_end(arguments);
    /* Names and decoders' messages may hold line breaks or terminal codes. */
    for (char *c = call->error; *c; c++)
        if ((unsigned char)*c < ' ')
            *c = '?';
}

bool mt_pass_on(mt_call *call, multum_status status, const multum_context *inner) {
    const char *subject = call->subject;
    call->subject = NULL; /* the message already names its file */
    if (status)
        mt_record_error(call, status, "%s", inner->error);
    call->subject = subject;
    return !status;
}

#ifndef MULTUM_AUDIT_H
#define MULTUM_AUDIT_H

#include "context.h"

#endif

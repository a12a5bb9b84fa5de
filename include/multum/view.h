#ifndef MULTUM_VIEW_H
#define MULTUM_VIEW_H

#include "context.h"

#endif

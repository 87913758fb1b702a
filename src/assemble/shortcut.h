/* Some requests are one transfer, which needs no program. */
#ifndef RSD_ASSEMBLE_SHORTCUT_H
#define RSD_ASSEMBLE_SHORTCUT_H

#include "src/assemble/channel_map.h"

struct rsd_shortcut {
    restride_tensor dst, src; /* over the request's `data` */
    bool is_map;
    struct rsd_channel_map map;
};

/* The request is valid, and its whole tensor has elements. */
bool rsd_find_shortcut(struct rsd_shortcut *shortcut, const struct rsd_request *request);

#endif

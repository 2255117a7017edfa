/* Notices about module types that are allowed, and seldom meant. Each is given once for a type. */
#ifndef WEFT_TYPES_NOTICES_H
#define WEFT_TYPES_NOTICES_H

#include "types/sequence.h"
#include "types/types.h"

/* Each way of looking for a module has a notice of its own. */
enum module_search { BY_GET, BY_HAS, BY_RESOURCE, BY_REMOVE, BY_CHUNK, SEARCHES };

/* For a module that was looked for and not found: it may be a second one of a known name. Any
 * thread may call it. `module` may be NULL. */
void weft__notice_twin(const struct types *types, const weft_module *module,
                       enum module_search search);
/* For values that are being hashed: the hash may see nothing of them. */
void weft__notice_unhashed(const struct types *types, const struct sequence *values);
/* For values that are being saved: they may hold something outside their fields. */
void weft__notice_unsaved(const struct types *types, const struct sequence *values);

#endif

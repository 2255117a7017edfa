/** @file
 * All of Weft, apart from the optional <weft/json.h>, <weft/data.h> and <weft/mpi.h>. */
#ifndef WEFT_WEFT_H
#define WEFT_WEFT_H

#include <weft/chunk.h>
#include <weft/commands.h>
#include <weft/family.h>
#include <weft/grid.h>
#include <weft/inspect.h>
#include <weft/jobs.h>
#include <weft/loop.h>
#include <weft/math.h>
#include <weft/mesh.h>
#include <weft/messages.h>
#include <weft/module.h>
#include <weft/node.h>
#include <weft/pairs.h>
#include <weft/random.h>
#include <weft/render.h>
#include <weft/snapshot.h>
#include <weft/space.h>
#include <weft/states.h>
#include <weft/status.h>
#include <weft/system.h>
#include <weft/trace.h>
#include <weft/unit.h>
#include <weft/world.h>

#endif

#include "world/extension.h"

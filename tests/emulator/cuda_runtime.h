// For code that includes it by name.
#pragma once

#include "device.h"

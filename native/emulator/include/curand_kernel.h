// cuRAND on the device. As in the toolkit, the host's part comes with it.
#pragma once

#include "curand.h"

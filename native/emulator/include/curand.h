// Programs include this beside curand_kernel.h. The emulator has none of the host's generators.
#pragma once

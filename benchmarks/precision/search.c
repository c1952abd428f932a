/* search COUNT: prints the last number below 2^32 whose hash ends in twelve zero bits.
 *
 * It tries the last COUNT numbers, so COUNT sets the amount of work and does not change the answer. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    const uint64_t end = UINT64_C(1) << 32;
    uint64_t found = 0;
    if (argc != 2)
        return 2;
    for (uint64_t number = end - strtoull(argv[1], NULL, 10); number < end; number++) {
        uint64_t hash = number * UINT64_C(0x9e3779b97f4a7c15);
        hash = (hash ^ hash >> 32) * UINT64_C(0xd6e8feb86659fd93);
        if ((hash >> 32) % 4096 == 0)
            found = number;
    }
    printf("%" PRIu64 "\n", found);
    return 0;
}

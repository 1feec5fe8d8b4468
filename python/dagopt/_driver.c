// Feeds a generated kernel from strided rows. Before this text stand `real`, INPUTS, OUTPUTS, LANES and `kernel`, which
// computes one vector of points. Its buffers hold the lanes of each input and output side by side.

#include <stdlib.h>
#include <string.h>

#define ROWS (INPUTS + OUTPUTS)
// A block of points is copied row by row, since a processor prefetches only a few rows at once. It fits the cache.
#define BLOCK_BYTES (192 * 1024)
#define MOST_VECTORS 16
#define FITTING (BLOCK_BYTES / ((ROWS + 1) * LANES * sizeof(real)))
#define VECTORS (FITTING < 1 ? 1 : FITTING > MOST_VECTORS ? MOST_VECTORS : FITTING)
// The buffers lie an odd number of cache lines apart, so that the places of one row do not all compete for a few sets.
#define LINE 64
#define PADDED_ROWS (((ROWS * sizeof(vector) + LINE - 1) / LINE | 1) * LINE / sizeof(vector))
// Asks for the same place of a row in the next block.
#define PREFETCH(row, v) __builtin_prefetch((const void *)((size_t)(row) + ((v) + VECTORS) * sizeof(vector)), 0, 2)

typedef struct { char *start; ptrdiff_t stride; } row;
typedef real vector[LANES];
// A vector at any address.
typedef real loose __attribute__((vector_size(sizeof(vector)), aligned(1), may_alias));

void one(const double *inputs, double *outputs)
{
    _Alignas(64) vector buffer[ROWS + 1];
    memset(buffer + INPUTS, 0, OUTPUTS * sizeof(vector));
    for (int j = 0; j < INPUTS; j++)
        for (int lane = 0; lane < LANES; lane++) buffer[j][lane] = (real)inputs[j];
    kernel(buffer[0], buffer[INPUTS]);
    for (int j = 0; j < OUTPUTS; j++) outputs[j] = buffer[INPUTS + j][0];
}

int many(size_t start, size_t end, const row *rows)
{
    vector (*buffer)[PADDED_ROWS] = aligned_alloc(LINE, VECTORS * sizeof *buffer);
    if (!buffer) return 0;
    // An element that the kernel never stores is zero.
    memset(buffer, 0, VECTORS * sizeof *buffer);
    for (; start < end; start += VECTORS * LANES) {
        size_t count = end - start < VECTORS * LANES ? end - start : VECTORS * LANES;
        size_t vectors = (count + LANES - 1) / LANES;
        for (int j = 0; j < INPUTS; j++) {
            ptrdiff_t stride = rows[j].stride;
            const char *from = rows[j].start + (ptrdiff_t)start * stride;
            size_t whole = stride == sizeof(real) ? count / LANES : 0;
            for (size_t v = 0; v < whole; v++) {
                PREFETCH(from, v);
                *(loose *)buffer[v][j] = ((const loose *)from)[v];
            }
            // The last point fills the lanes that are left over.
            for (size_t i = whole * LANES; i < vectors * LANES; i++)
                memcpy(&buffer[i / LANES][j][i % LANES], from + (ptrdiff_t)(i < count ? i : count - 1) * stride, sizeof(real));
        }
        for (size_t v = 0; v < vectors; v++) kernel((real *)buffer[v], (real *)(buffer[v] + INPUTS));
        for (int j = INPUTS; j < ROWS; j++) {
            ptrdiff_t stride = rows[j].stride;
            char *to = rows[j].start + (ptrdiff_t)start * stride;
            size_t whole = stride == sizeof(real) ? count / LANES : 0;
            for (size_t v = 0; v < whole; v++) {
                PREFETCH(to, v);
                ((loose *)to)[v] = *(loose *)buffer[v][j];
            }
            for (size_t i = whole * LANES; i < count; i++)
                memcpy(to + (ptrdiff_t)i * stride, &buffer[i / LANES][j][i % LANES], sizeof(real));
        }
    }
    free(buffer);
    return 1;
}

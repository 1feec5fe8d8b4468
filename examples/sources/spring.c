#include <math.h>

/* The force of a spring between two points. */
void spring(const double *p, const double *q, double k, double rest, double *force)
{
    double length = sqrt(pow(q[0] - p[0], 2) + pow(q[1] - p[1], 2));
    force[0] = k * (q[0] - p[0]) - k * rest * (q[0] - p[0]) / length;
    force[1] = k * (q[1] - p[1]) - k * rest * (q[1] - p[1]) / length;
}

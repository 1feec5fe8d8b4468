/* Loops as people write them, for llvm_kernels.py. Each reads rows of N numbers from x, and writes rows to y. */
#include <math.h>

#define X(row) x[(row) * N + i]
#define Y(row) y[(row) * N + i]
#define KERNEL(name, type) void name(const type *restrict x, type *restrict y, int n, type k)
#define EACH for (int i = 0; i < n; i++)

KERNEL(lennard_jones, double) {
    EACH {
        double dx = X(0), dy = X(1), dz = X(2), r = sqrt(dx * dx + dy * dy + dz * dz);
        double force = 24 * k * (2 * pow(k / r, 12) - pow(k / r, 6)) / r;
        Y(0) = 4 * k * (pow(k / r, 12) - pow(k / r, 6));
        Y(1) = force * dx / r, Y(2) = force * dy / r, Y(3) = force * dz / r;
    }
}

KERNEL(gravity, double) {
    EACH {
        double dx = X(0) - k, dy = X(1) - k, dz = X(2) - k, r = sqrt(dx * dx + dy * dy + dz * dz + 0.01);
        Y(0) = X(3) * dx / (r * r * r), Y(1) = X(3) * dy / (r * r * r), Y(2) = X(3) * dz / (r * r * r);
        Y(3) = -X(3) / r;
    }
}

/* Heat capacity, enthalpy and Gibbs energy from the polynomials of a thermochemical table. */
KERNEL(thermochemistry, double) {
    const double *a = x + 8 * N;
    EACH {
        double t = X(0);
        Y(0) = a[0] + a[1] * t + a[2] * t * t + a[3] * t * t * t + a[4] * t * t * t * t;
        Y(1) = a[0] + a[1] * t / 2 + a[2] * t * t / 3 + a[3] * t * t * t / 4 + a[4] * t * t * t * t / 5 + a[5] / t;
        Y(2) = a[5] / t - a[1] * t / 2 - a[2] * t * t / 6 - a[3] * t * t * t / 12 - a[4] * t * t * t * t / 20 - a[6];
    }
}

KERNEL(bezier, double) {
    EACH {
        double t = X(0), s = 1 - t;
        for (int axis = 0; axis < 3; axis++) {
            double a = X(1 + 4 * axis), b = X(2 + 4 * axis), c = X(3 + 4 * axis), d = X(4 + 4 * axis);
            Y(axis) = s * s * s * a + 3 * s * s * t * b + 3 * s * t * t * c + t * t * t * d;
            Y(3 + axis) = 3 * s * s * (b - a) + 6 * s * t * (c - b) + 3 * t * t * (d - c);
        }
    }
}

/* The cofactor of a 4 x 4 matrix, by the rule of Sarrus. */
static inline __attribute__((always_inline)) double cofactor(const double m[4][4], int row, int column) {
    int r = row < 1, s = 1 + (row < 2), t = 2 + (row < 3), a = column < 1, b = 1 + (column < 2), c = 2 + (column < 3);
    double minor = m[r][a] * m[s][b] * m[t][c] + m[r][b] * m[s][c] * m[t][a] + m[r][c] * m[s][a] * m[t][b] -
                   m[r][c] * m[s][b] * m[t][a] - m[r][b] * m[s][a] * m[t][c] - m[r][a] * m[s][c] * m[t][b];
    return (row + column) % 2 ? -minor : minor;
}

KERNEL(inverse_4x4, double) {
    EACH {
        double m[4][4], determinant = 0;
        for (int at = 0; at < 16; at++) m[at / 4][at % 4] = X(at);
        for (int column = 0; column < 4; column++) determinant += m[0][column] * cofactor(m, 0, column);
#pragma unroll
        for (int at = 0; at < 16; at++) Y(at) = cofactor(m, at % 4, at / 4) / determinant;
    }
}

KERNEL(quaternion, float) {
    EACH {
        float w = X(0), a = X(1), b = X(2), c = X(3), u = X(4), v = X(5), t = X(6), norm = w * w + a * a + b * b + c * c;
        Y(0) = ((w * w + a * a - b * b - c * c) * u + 2 * (a * b - w * c) * v + 2 * (a * c + w * b) * t) / norm;
        Y(1) = (2 * (a * b + w * c) * u + (w * w - a * a + b * b - c * c) * v + 2 * (b * c - w * a) * t) / norm;
        Y(2) = (2 * (a * c - w * b) * u + 2 * (b * c + w * a) * v + (w * w - a * a - b * b + c * c) * t) / norm;
    }
}

/* A field and its gradient within a finite element of eight nodes. */
KERNEL(hexahedron, double) {
    EACH {
        double value = 0, dx = 0, dy = 0, dz = 0;
        for (int node = 0; node < 8; node++) {
            double a = node & 1 ? 1 : -1, b = node & 2 ? 1 : -1, c = node & 4 ? 1 : -1, u = X(3 + node);
            value += u * (1 + a * X(0)) * (1 + b * X(1)) * (1 + c * X(2)) / 8;
            dx += u * a * (1 + b * X(1)) * (1 + c * X(2)) / 8;
            dy += u * (1 + a * X(0)) * b * (1 + c * X(2)) / 8;
            dz += u * (1 + a * X(0)) * (1 + b * X(1)) * c / 8;
        }
        Y(0) = value, Y(1) = dx, Y(2) = dy, Y(3) = dz;
    }
}

/* The Jacobian of the flux of Euler's equations; k is the ratio of specific heats. */
KERNEL(euler_jacobian, double) {
    EACH {
        double rho = X(0), m = X(1), l = X(2), e = X(3);
        Y(0) = (k - 3) / 2 * m * m / (rho * rho) + (k - 1) / 2 * l * l / (rho * rho);
        Y(1) = (3 - k) * m / rho, Y(2) = (1 - k) * l / rho, Y(3) = -m * l / (rho * rho), Y(4) = l / rho;
        Y(5) = -k * e * m / (rho * rho) + (k - 1) * m * (m * m + l * l) / (rho * rho * rho);
        Y(6) = k * e / rho - (k - 1) / 2 * (3 * m * m + l * l) / (rho * rho);
        Y(7) = (1 - k) * m * l / (rho * rho), Y(8) = k * m / rho;
    }
}

KERNEL(weno5, double) {
    EACH {
        double a = X(0), b = X(1), c = X(2), d = X(3), e = X(4);
        double s0 = 13.0 / 12 * pow(a - 2 * b + c, 2) + 0.25 * pow(a - 4 * b + 3 * c, 2);
        double s1 = 13.0 / 12 * pow(b - 2 * c + d, 2) + 0.25 * pow(b - d, 2);
        double s2 = 13.0 / 12 * pow(c - 2 * d + e, 2) + 0.25 * pow(3 * c - 4 * d + e, 2);
        double w0 = 0.1 / pow(1e-6 + s0, 2), w1 = 0.6 / pow(1e-6 + s1, 2), w2 = 0.3 / pow(1e-6 + s2, 2);
        double sum = w0 + w1 + w2;
        Y(0) = w0 / sum * (2 * a - 7 * b + 11 * c) / 6 + w1 / sum * (-b + 5 * c + 2 * d) / 6 +
               w2 / sum * (2 * c + 5 * d - e) / 6;
    }
}

/* The collision step of a lattice Boltzmann method with nine velocities. */
KERNEL(collision, double) {
    static const int cx[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, cy[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
    EACH {
        double rho = 0, u = 0, v = 0;
        for (int q = 0; q < 9; q++) rho += X(q), u += cx[q] * X(q), v += cy[q] * X(q);
        u /= rho, v /= rho;
        for (int q = 0; q < 9; q++) {
            double weight = q == 0 ? 4.0 / 9 : q < 5 ? 1.0 / 9 : 1.0 / 36, cu = cx[q] * u + cy[q] * v;
            Y(q) = X(q) - (X(q) - weight * rho * (1 + 3 * cu + 4.5 * cu * cu - 1.5 * (u * u + v * v))) / k;
        }
    }
}

/* The rate of an enzyme with two substrates, and its derivatives. */
KERNEL(enzyme, double) {
    EACH {
        double a = X(0), b = X(1), ka = X(2), kb = X(3);
        Y(0) = k * a / (ka + a) * b / (kb + b);
        Y(1) = k * ka / ((ka + a) * (ka + a)) * b / (kb + b);
        Y(2) = k * a / (ka + a) * kb / ((kb + b) * (kb + b));
    }
}

KERNEL(stencil, float) {
    EACH Y(0) = X(1) + k * (X(0) - 2 * X(1) + X(2)) + k * (x[N + i - 1] - 2 * X(1) + x[N + i + 1]);
}

KERNEL(pair_sums, int) {
    EACH y[i] = x[2 * i + k] + x[2 * i + k + 1];
}

KERNEL(blur, int) {
    EACH y[i] = (x[i + k] + 2 * x[i + k + 1] + x[i + k + 2] + x[i + 2 * k] + 2 * x[i + 2 * k + 1] + x[i + 2 * k + 2]) / 8;
}

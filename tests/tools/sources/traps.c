/* Each function can be improved, and has something that a careless rewrite would break. */
#include <math.h>
#include <stdio.h>

#define LOOSE(x) x * x
#define SQ(x) ((x) * (x))
#define BUMP() (seen += 1.0)
#define SCALE 2.5

typedef double real;
typedef struct { real mass, place[3]; int count; } body;
static double state[2] = {1.5, 2.5};

static void step(void) { state[0] += 1.0; }
static void twice(double *x) { *x *= 2; }

double integers(int n, int m, double a, double b)
{
    double half = n / 2 * a + n / 2 * b; // stays an integer quotient
    return half + (1 / 2) * a + a * n / m + b * n / m;
}

double macros(double a, double b, double c)
{
    double seen = a * b + a * c;
    double u = LOOSE(a + b), v = SQ(a + b) * c + SQ(a + b) * SCALE;
    BUMP();
    return u * seen + v * seen + seen * a;
}

double calls(const double *x, double a, double b)
{
    double before = x[0] * a + x[0] * b, own = a * b + a * a;
    step();
    twice(&own);
    return before + x[0] * a + x[0] * b + own * a + own * b;
}

void rotate(double *x, double c, double s)
{
    double a = x[0], b = x[1], *alias = x + 1;
    x[0] = a * c - b * s + a * s;
    x[1] = a * s + b * c + a * c;
    double early = x[2] * c + x[2] * s;
    alias[1] = 7.0;
    x[3] = early + x[2] * c + x[2] * s;
}

void optional(const body *p, real *first, real *second, real k)
{
    real t1, t2, t3;
    t1 = k * k + k * 3;
    if (p) *first = p->mass * t1 + p->mass * k + p->count * k;
    if (p && second)
        *second += (p->mass * t1 + k) * (p->mass * t1 + k) * p->place[1];
    else if (second) {
        t2 = t1 * k + t1 * t1;
        t3 = t2 * t2;
        *second = t3 + t3 * k;
    }
}

double shadows(double x, double y)
{
    double t = x * y + x * x, sum = 0, cube[3];
    for (int i = 0; i < 3; i++) cube[i] = (x + i) * y + (x + i) * t;
    {
        double x = y + 10;
        sum += t * x + t * y + cube[2];
    }
    for (int i = 0; i < 4; i++) {
        double term = sum * x + sum * y;
        sum = term / (term * term + 1) + t * i;
        t += x;
    }
    return sum + t * cube[0] + t * cube[1];
}

double choices(double x, double y, const double *p)
{
    double safe = x != 0 ? y / x + y * y / x : 0, flag = x > y;
    return safe * flag + safe * (p ? p[0] * x + p[0] * y : 1) + (x) - (y) * (x) * y;
}

float single(float a, float b, double wide) { return a * b * 0.1f + a * a * 0.1f + (float)(wide * a + wide * b); }

double compensated(const double *x, int n, double k)
{
    double sum = 0, error = 0;
    for (int i = 0; i < n; i++) {
        double y = k * x[i] + k * x[0], t = sum + y;
        error += (sum - t) + y;
        sum = t;
    }
    return error;
}

int day(double month, double k)
{
    int whole = k * month / 49.0 + k * k / 49.0;
    return whole;
}

double unsigned_zero(double x, double k) { return 1 / (x * k + x * k + 0.0); }

int main(void)
{
    const double terms[3] = {0.1, 1e16, 0.3};
    printf("%g %d %g\n", compensated(terms, 3, 0.7), day(48, 1), unsigned_zero(-0.0, 1));
    body one = {2.0, {1.0, 3.0, 5.0}, 7};
    double x[4] = {0.3, 0.7, 1.1, 0}, first = 0, second = 1;
    printf("%.12g %.12g %.12g\n", integers(7, 2, 0.3, 1.7), macros(0.5, 1.25, 3), calls(state, 0.5, 4));
    rotate(x, 0.6, 0.8);
    optional(&one, &first, &second, 1.5);
    printf("%.12g %.12g %.12g %.12g %.12g\n", x[0], x[1], x[3], first, second);
    optional(NULL, NULL, &second, 0.5);
    optional(NULL, NULL, NULL, 0.5);
    printf("%.12g %.12g %.12g %.12g %.5g\n", second, shadows(0.25, 1.5), choices(0, 2, NULL), choices(3, 2, x), single(1.5f, 2.25f, 0.3));
}

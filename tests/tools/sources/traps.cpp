// Each function can be improved, and has something that a careless rewrite would break.
#include <Eigen/Core>
#include <cmath>
#include <complex>
#include <cstdio>

template <typename Scalar>
void residual(const Eigen::Matrix<Scalar, 3, 1>& v, const Scalar w, Scalar* const size = nullptr,
              Eigen::Matrix<Scalar, 2, 2>* const jacobian = nullptr) {
  const Scalar _tmp0 = std::pow(v(0, 0), Scalar(2)) * w + std::pow(v(1, 0), Scalar(2)) * w;
  const Scalar _tmp1 = (Scalar(1) / Scalar(3)) * std::sqrt(_tmp0 + v[2] * w);
  if (size != nullptr) *size = _tmp1 * w + _tmp1 * _tmp0;
  if (jacobian != nullptr) {
    Eigen::Matrix<Scalar, 2, 2>& _jacobian = (*jacobian);
    _jacobian.setZero();
    _jacobian(0, 1) = _tmp1 * v(0, 0) + _tmp1 * v(1, 0);
    _jacobian(1, 0) = _jacobian(0, 1) * w + (*jacobian)(0, 1) * std::max<Scalar>(w, _tmp0);
  }
}

double matrices(const Eigen::Matrix2d& a, const Eigen::Matrix2d& b, double s, double t) {
  const Eigen::Matrix2d commutator = a * b - b * a;
  auto scale = s * t + s * s;
  return commutator(0, 1) * scale + commutator(1, 0) * scale;
}

double references(double& a, double b, std::complex<double> z) {
  double& same = a;
  const double before = a * b + a * a;
  double counted = b * b + b * a;
  auto add = [&](double x) { counted += x; };
  same = 3;
  add(2);
  return before + a * b + a * a + counted * b + counted * a + std::abs(z * z + z * b);
}

struct Spring {
  double stiffness = 2, rest = 0.5;
  void stretch() { rest += 1; }
  double energy(double x) {
    const double first = stiffness * x * rest + stiffness * x * x;
    stretch();
    return first + stiffness * x * rest + stiffness * x * x;
  }
};

int main() {
  Eigen::Matrix2d a, b, jacobian;
  a << 1, 2, 3, 4;
  b << 0, 1, 5, 2;
  double size, shared = 1.5;
  float narrow;
  residual<double>({1, 2, 3}, 0.5, &size, &jacobian);
  residual<float>({1, 2, 3}, 0.5f, &narrow);
  std::printf("%.12g %.5g %.12g %.12g\n", size, narrow, jacobian(1, 0), matrices(a, b, 0.5, 2));
  std::printf("%.12g %.12g\n", references(shared, 2, {1, 2}), Spring().energy(3));
}

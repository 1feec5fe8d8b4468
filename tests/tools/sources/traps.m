% Each function can be improved, and has something that a careless rewrite would break.
function traps()
[a, b, c] = outputs([1 2], [3 5], [0 0]);
fprintf('%.12g ', a, b, c, outputs(2, 3, 0), matrices([1 2; 3 4], [0 1; 5 2], 2), loops([1 2 3], 0.5));
end

function [a, b, c] = outputs(x, y, empty)
t2 = x.*y + x.^2;
a = -t2.^2.^2.*x + t2.*y.*x + 2.^-x.*t2;
if nargout > 1
    t3 = t2.*x + t2.*y;
    b = [t3.*x + t3.*y, -t3; x - x + 1 empty + 2.0];
end
if nargout > 2
    c = [t3.*x+t3.*y -t3 (t3 + x).*(t3 + x)./2];
end
end

function y = matrices(a, b, s)
commutator = a*b - b*a;
y = commutator.*s + commutator.*a + (a.*s + a.*b)' + a^2/2 + 2*a + 2*b;
end

function v = loops(v, h)
first = v(1).*h + v(1).*v(2);
for i = 1:3
    t = v(i)*h + v(i)*v(1);
    v(i) = t.*t + t.*h;
end
v(1) = first.*h + first + v(1).*h + v(1).*v(2);
end

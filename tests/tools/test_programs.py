"""Random whole programs, full of what a careless rewrite would break, print the same before and after `rewrite`.

Each file in programs/ describes one language by templates. In them `$e` is a formula, `$l` a leaf, `$v` a variable
that can be assigned, `$k` and `$j` an index from 0 and from 1, `$a` and `$b` new labels, and `$body` more statements.
DAGOPT_PROGRAMS sets how many programs each language gets. Run with `-s` to see what share of them was changed.
"""

import itertools
import math
import os
import random
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import tomllib

LANGUAGES = {
    path.stem: tomllib.loads(path.read_text()) for path in sorted(Path(__file__).with_name("programs").iterdir())
}
PROGRAMS = int(os.environ.get("DAGOPT_PROGRAMS", "12"))
FUNCTIONS = 3
# Regrouping changes the last digits, and some of the values pass through floats.
TOLERANCE = 1e-4
ARITHMETIC = ["{0}*{1} + {0}*{2}", "{0}*{1} - {2}", "{0}*{1}*0.5", "{0}/({1}*{1} + 1)", "({0} + {1})*{2}", "-{0}*{1}"]
ARITHMETIC += ["{0}*{1}*{2} - {1}*{0}", "{0}*{2}/({0}*{2}*{0}*{2} + 1)"]
SEPARATOR = "=== next program"


class Writer:
    def __init__(self, language, seed):
        self.language, self.random, self.labels = language, random.Random(seed), itertools.count(10)
        self.header = language.get("header", "") if self.random.random() < 1 / 3 else ""

    def function(self, number):
        # With few kinds in each function, a rare one often stands alone among plain arithmetic.
        def some(key, count):
            return self.random.sample(self.language[key], count)

        self.statements = self.language["statements"][:3] + some("statements", 4)
        self.leaves, self.forms = self.language["leaves"][:4] + some("leaves", 3), some("forms", 1)
        # In a generated file, a macro from elsewhere is taken not to name a local variable.
        if self.header and self.forms == ["WEIGHT"]:
            self.forms = ["next()"]
        self.common = []
        self.common = [self.formula() for _ in range(3)]
        return self.filled(self.language["function"].replace("$n", str(number)), 2)

    def formula(self):
        """Parts come back often, so that there is something to share across each statement."""
        if self.common and self.random.random() < 0.4:
            return self.random.choice(self.common)
        parts = [self.random.choice(self.leaves) for _ in range(3)]
        if self.random.random() < 0.3:
            parts[self.random.randrange(3)] = self.filled(self.random.choice(self.forms), 0)
        elif self.common and self.random.random() < 0.5:
            parts[self.random.randrange(3)] = f"({self.random.choice(self.common)})"
        return self.random.choice(ARITHMETIC).format(*parts)

    def body(self, depth, indent):
        allowed = [statement for statement in self.statements if depth > 0 or "$body" not in statement]
        count = self.random.randint(4, 7) if depth == 2 else self.random.randint(1, 2)
        lines = "\n".join(self.filled(self.random.choice(allowed), depth - 1) for _ in range(count))
        return lines.replace("\n", "\n" + indent)

    def filled(self, template, depth):
        labels = {"a": str(next(self.labels)), "b": str(next(self.labels))}

        def fill(found):
            indent, key = found[1], found[2]
            if key == "body":
                return indent + self.body(depth, indent)
            choices = {"l": self.leaves, "v": self.language["variables"], "k": "012", "j": "123"}
            return indent + (self.formula() if key == "e" else labels.get(key) or self.random.choice(choices[key]))

        return re.sub(r"( *)\$(body|[elvkjab])", fill, template)

    def program(self, name):
        calls = "".join(self.language["call"].replace("$n", str(number)) for number in range(FUNCTIONS))
        functions = "\n".join(self.function(number) for number in range(FUNCTIONS))
        text = self.header + self.language["program"].replace("$name", name).replace("$calls", calls).replace(
            "$functions", functions
        )
        return punched(text, self.language["columns"]) if "columns" in self.language else text


def punched(text, columns):
    """Fixed form, in which a card may end within a name."""
    cards = []
    for line in filter(None, text.splitlines()):
        label, statement = re.fullmatch(r"(\d*) *(.*)", line).groups()
        for start in range(0, len(statement), columns - 6):
            cards.append(("     &" if start else f"{label:<6}") + statement[start : start + columns - 6])
    return "\n".join(cards) + "\n"


def run(command, folder):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode == 0, f"{command} in {folder}: {done.stderr}"
    return done.stdout


def outputs(language, folder, names):
    """What each program prints. An interpreter is slow to start, so it runs them all."""
    if "build" not in language:
        if language["suffix"] == ".m":
            script = "".join(f"{name}; disp('{SEPARATOR}');\n" for name in names)
            (folder / "everything.m").write_text(script)
            printed = run(["octave-cli", "--eval", "everything"], folder)
        else:
            script = f"import runpy, sys\nfor name in sys.argv[1:]: runpy.run_path(name + '.py'); print('{SEPARATOR}')"
            printed = run([sys.executable, "-W", "ignore", "-c", script, *names], folder)
        return dict(zip(names, printed.split(SEPARATOR)[:-1], strict=True))

    def built(name):
        (folder / name).mkdir()
        run([*language["build"], f"../{name}{language['suffix']}", "-lm"], folder / name)
        return run(["./a.out"], folder / name)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return dict(zip(names, pool.map(built, names), strict=True))


def is_close(old, new):
    # Of two operations that would both raise an exception, either may come first after regrouping.
    if old.endswith("Error") and new.endswith("Error"):
        return True
    try:
        return math.isclose(float(old), float(new), rel_tol=TOLERANCE, abs_tol=TOLERANCE)
    except ValueError:
        return False


@pytest.mark.parametrize("name", LANGUAGES)
def test_random_programs_print_the_same(name, dagopt, tmp_path):
    language, names = LANGUAGES[name], [f"program{seed}" for seed in range(PROGRAMS)]
    texts = {program: Writer(language, f"{name} {program}").program(program) for program in names}

    def write(folder):
        folder.mkdir()
        for file, text in {
            **language.get("files", {}),
            **{key + language["suffix"]: texts[key] for key in names},
        }.items():
            (folder / file).write_text(text)
        return folder

    before = outputs(language, write(tmp_path / "written"), names)
    for level in "-O1", "-O2":
        folder = write(tmp_path / level[1:])
        dagopt("rewrite", "-q", "--in-place", "--min-gain", "0", level, folder)
        dagopt("rewrite", "-q", "--check", "--min-gain", "0", level, folder)
        changed = [
            program for program in names if (folder / (program + language["suffix"])).read_text() != texts[program]
        ]
        print(f"{name} {level}: {len(changed)} of {len(names)} changed")
        assert len(changed) > len(names) / 4
        wrong = []
        for program, printed in outputs(language, folder, changed).items():
            old, new = (text.replace("-nan", "nan").split() for text in (before[program], printed))
            pairs = itertools.zip_longest(old, new, fillvalue="")
            if not all(a == b or (level == "-O2" and is_close(a, b)) for a, b in pairs):
                wrong.append(program)
        assert not wrong, folder

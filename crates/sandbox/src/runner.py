"""Runs one piece of code inside the sandbox, and leaves its result in the working folder.

Nothing here protects anything. The operating system does that, and the caller trusts none of what is written once the
code has started.
"""

import ast
import contextlib
import errno
import gc
import json
import math
import os
import re
import sys
import traceback
import warnings
from collections.abc import Iterator
from typing import Any, TypeAlias

# The libraries make many objects and free none.
gc.disable()

import numpy as np  # noqa: E402
import pandas as pd  # noqa: E402
import pyarrow as pa  # noqa: E402

# What the code makes can be of any type.
Anything: TypeAlias = Any

STEP = "<step>"
MOST_COLUMNS = 500
LONGEST_CELL = 2_000
LONGEST_ERROR = 600
PICTURE_PIXELS = 1_400
NUMBER = re.compile(r"(?<![\w.])-?\d[\d,]*(?:\.\d+)?(?:e[-+]?\d+)?(?![\w.])%?")
# A number handed to one of these can become a cell. One handed to any other function is a setting.
MAKES_CELLS = re.compile(
    "assign|DataFrame|Series|dict|list|tuple|array|full|full_like|repeat|fillna|replace|where|mask|select|insert|append|"
    "extend|update|map|apply|float|int|print|format|from_dict|from_records|concat|zip|sum|max|min|mean|add"
)


def typed_numbers(node: ast.AST, known: dict[str, float]) -> Iterator[float]:
    """The constants that the code could pass off as results."""
    value = constant(node, known)
    if value is not None and not isinstance(node, ast.Name):
        yield value
    elif isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield from (as_number(text) for text in NUMBER.findall(node.value))
    elif not isinstance(node, ast.Compare):
        if isinstance(node, ast.Assign) and (value := constant(node.value, known)) is not None:
            known.update({target.id: value for target in node.targets if isinstance(target, ast.Name)})
        for child in parts_with_values(node, known):
            yield from typed_numbers(child, known)


def parts_with_values(node: ast.AST, known: dict[str, float]) -> list[ast.AST]:
    if isinstance(node, ast.Subscript | ast.FormattedValue):
        return [node.value]
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult | ast.Div):
        return [side for side in (node.left, node.right) if constant(side, known) != 100]
    if isinstance(node, ast.Call) and not MAKES_CELLS.fullmatch(name_of(node.func)):
        is_rounded = isinstance(node.func, ast.Name) and node.func.id in ("round", "abs")
        arguments = [*node.args, *(keyword.value for keyword in node.keywords)]
        nested = [argument for argument in arguments if isinstance(argument, ast.Call | ast.Lambda | ast.Dict)]
        return [node.func, *nested, *(node.args[:1] if is_rounded else [])]
    return list(ast.iter_child_nodes(node))


def name_of(function: ast.AST) -> str:
    return str(getattr(function, "attr", getattr(function, "id", "")))


def constant(node: ast.AST, known: dict[str, float]) -> float | None:
    if isinstance(node, ast.Constant) and isinstance(node.value, int | float) and not isinstance(node.value, bool):
        return float(node.value) if abs(node.value) < 1e300 else None
    if isinstance(node, ast.Name):
        return known.get(node.id)
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        value = constant(node.operand, known)
        return None if value is None else -value
    if isinstance(node, ast.BinOp):
        a, b = constant(node.left, known), constant(node.right, known)
        if a is not None and b is not None:
            results = {"Add": a + b, "Sub": a - b, "Mult": a * b, "Div": a / b if b else None}
            return results.get(type(node.op).__name__)
    return None


def as_number(text: str) -> float:
    return float(text.rstrip("%").replace(",", "")) / (100 if text.endswith("%") else 1)


def load(place: int) -> pd.DataFrame:
    table = pa.ipc.open_stream(pa.memory_map(f"../inputs/{place}")).read_all()
    return table.to_pandas(date_as_object=False, use_threads=False)


def execute(tree: ast.Module, names: list[str]) -> tuple[Anything, list[str]]:
    """Gives the result and the printed lines. As in a notebook, the last table shown may be the result."""
    lines: list[str] = []
    tables: list[Anything] = []

    def record(*values: object, **options: Anything) -> None:
        print(*values, **options)
        tables.extend(value for value in values if isinstance(value, pd.DataFrame | pd.Series))
        lines.extend(" ".join(map(str, values)).splitlines())

    inputs = {name: load(place) for place, name in enumerate(names)}
    scope = {"__name__": "__main__", "pd": pd, "np": np, "inputs": inputs, "print": record}
    if names:
        scope["df"] = inputs[names[0]]
    last = tree.body[-1] if tree.body else None
    # The same code must give the same result when it is replayed.
    np.random.seed(0)
    if isinstance(last, ast.Expr):
        exec(compile(ast.Module(tree.body[:-1], []), STEP, "exec"), scope)
        value = eval(compile(ast.Expression(last.value), STEP, "eval"), scope)
        if isinstance(value, pd.DataFrame | pd.Series | dict | int | float | np.number):
            tables.append(value)
    else:
        exec(compile(tree, STEP, "exec"), scope)
    return scope.get("result", tables[-1] if tables else None), lines


def is_picture(value: object) -> bool:
    first = value.flat[0] if isinstance(value, np.ndarray) and value.size else value
    return type(first).__module__.startswith(("matplotlib", "seaborn"))


def flattened(values: dict[Anything, Anything], prefix: str = "") -> Iterator[tuple[str, Anything]]:
    for name, value in values.items():
        if isinstance(value, dict | pd.Series):
            yield from flattened(dict(value), f"{prefix}{name}_")
        elif isinstance(value, pd.DataFrame):
            raise TypeError(f"result[{name!r}] is a DataFrame. A step has one table: set result to that.")
        elif not is_picture(value):
            yield f"{prefix}{name}", value


def as_frame(result: Anything) -> pd.DataFrame:
    if isinstance(result, pd.DataFrame):
        return result
    if isinstance(result, pd.Series):
        return result.to_frame("value" if result.name in (None, *result.index.names) else result.name)
    if hasattr(result, "params") and hasattr(result, "pvalues"):
        low, high = np.asarray(result.conf_int()).T
        fit = {"coef": result.params, "std_err": result.bse, "p_value": result.pvalues, "ci_low": low, "ci_high": high}
        return pd.DataFrame(fit).rename_axis("term")
    if hasattr(result, "_asdict"):
        return as_frame(result._asdict())
    if isinstance(result, dict):
        sizes = {len(value) if isinstance(value, list | np.ndarray | pd.Series) else -1 for value in result.values()}
        return pd.DataFrame(result if len(sizes) == 1 and -1 not in sizes else [dict(flattened(result))])
    if isinstance(result, list | tuple | np.ndarray) and np.ndim(result):
        frame = pd.DataFrame(result)
        return frame.rename(columns=lambda name: f"value_{name + 1}" if isinstance(name, int) else name)
    return pd.DataFrame({"value": [result.item() if isinstance(result, np.ndarray) else result]})


def printed_numbers(lines: list[str]) -> pd.DataFrame:
    """Makes cells of lines such as "slope: 0.4", so that a claim can cite them."""
    found: dict[str, float] = {}
    for line in lines:
        start = 0
        for number in NUMBER.finditer(line):
            label = line[start : number.start()].strip(" \t:=,;($")
            if re.search(r"[^\W\d]", label) and len(found) < MOST_COLUMNS:
                text = number.group().rstrip(",")
                found.setdefault(label, as_number(text))
            start = number.end()
    return pd.DataFrame([found] if found else [])


def tidy(frame: pd.DataFrame) -> tuple[pd.DataFrame, int]:
    """Gives a frame with plain and distinct column names, and how many of its first columns were its index."""
    index = frame.index
    is_counter = index.names == [None] and pd.api.types.is_integer_dtype(index)
    keys = 0 if is_counter else index.nlevels
    frame = frame.reset_index(drop=is_counter, allow_duplicates=True)
    if frame.shape[1] > MOST_COLUMNS:
        raise ValueError(f"result has {frame.shape[1]} columns, and may have {MOST_COLUMNS}.")
    names: list[str] = []
    for column in frame.columns:
        name = "_".join(str(part) for part in column if part != "") if isinstance(column, tuple) else str(column)
        while name in names:
            name += "_"
        names.append(name)
    return frame.set_axis(names, axis=1), keys


def as_arrow(column: pd.Series) -> pa.Array:
    """Gives one of the types that evidence has. All else becomes text."""
    if isinstance(column.dtype, pd.CategoricalDtype) or column.dtype == object:
        column = column.astype(object).infer_objects()
    kind = pd.api.types.infer_dtype(column)
    if kind in ("datetime64", "datetime", "date"):
        moments = pd.to_datetime(column, utc=True).dt.tz_localize(None).dt.floor("us")
        is_date = (moments.isna() | (moments == moments.dt.normalize())).all()
        return pa.array(moments, from_pandas=True).cast(pa.date32() if is_date else pa.timestamp("us"))
    if kind in ("boolean", "integer", "string"):
        return pa.array(column, from_pandas=True)
    if kind in ("floating", "mixed-integer-float", "decimal"):
        return pa.array(column.astype(float), from_pandas=True)
    return pa.array(column.map(str, na_action="ignore").astype(object), pa.string(), from_pandas=True)


def type_name(kind: pa.DataType) -> str:
    names = {
        "bool": "boolean",
        "int": "integer",
        "uint": "integer",
        "double": "decimal",
        "date": "date",
        "time": "timestamp",
    }
    return next((name for prefix, name in names.items() if str(kind).startswith(prefix)), "text")


def as_json(cell: Anything) -> object:
    if isinstance(cell, float):
        return cell if math.isfinite(cell) else None
    if isinstance(cell, str):
        return cell[:LONGEST_CELL]
    return cell.isoformat() if hasattr(cell, "isoformat") else cell


def save_table(result: Anything, lines: list[str], most_rows: int) -> dict[str, object]:
    frame, keys = tidy(printed_numbers(lines) if result is None or is_picture(result) else as_frame(result))
    table = pa.table({name: as_arrow(frame[name]) for name in frame.columns})
    if table.num_rows > most_rows:
        with pa.ipc.new_stream("whole.arrow", table.schema) as writer:
            writer.write_table(table)
    columns = [map(as_json, column.to_pylist()) for column in table.slice(0, most_rows).columns]
    return {
        "columns": table.column_names,
        "types": [type_name(kind) for kind in table.schema.types],
        "rows": list(zip(*columns, strict=True)),
        "row_count": table.num_rows,
        "keys": keys,
    }


def save_picture(result: Anything) -> bool:
    figure = getattr(result, "figure", None) if is_picture(result) else None
    pyplot = sys.modules.get("matplotlib.pyplot")
    if figure is None and pyplot and pyplot.get_fignums():
        figure = pyplot.gcf()
    if figure is None:
        # The code may have saved its figure and closed it.
        saved = sorted((name for name in os.listdir() if name.endswith(".png")), key=os.path.getmtime)
        if saved:
            os.replace(saved[-1], "picture.png")
        return bool(saved)
    figure.savefig("picture.png", dpi=min(150, PICTURE_PIXELS / max(figure.get_size_inches())), bbox_inches="tight")
    return True


def explain(error: BaseException, code: str) -> str:
    """A traceback with only the step's own lines."""
    frames = traceback.extract_tb(error.__traceback__)
    numbers = [frame.lineno for frame in frames if frame.filename == STEP][-3:]
    if isinstance(error, SyntaxError) and error.filename == STEP:
        numbers = [error.lineno]
    source = code.splitlines()
    lines = [f"line {number}: {source[number - 1].strip()}" for number in numbers if number and number <= len(source)]
    lines.append(f"{type(error).__name__}: {error}"[:LONGEST_ERROR].rstrip(": "))
    if isinstance(error, MemoryError):
        lines.append("The step reached its memory limit. Use fewer rows or columns.")
    elif isinstance(error, OSError) and error.errno in (errno.EACCES, errno.ENOSYS, errno.ENOENT):
        lines.append("A step has no network, no other processes and no files. Its data is in df and inputs.")
    return "\n".join(lines)


def answer(code: str, inputs: list[str], most_rows: int) -> dict[str, object]:
    tree = ast.parse(code, STEP)
    reads_inputs = any(isinstance(node, ast.Name) and node.id in ("df", "inputs") for node in ast.walk(tree))
    numbers = [number for number in typed_numbers(tree, {}) if math.isfinite(number)]
    print(json.dumps({"typed_numbers": numbers, "reads_inputs": reads_inputs}), flush=True)
    with warnings.catch_warnings(record=True) as caught:
        result, lines = execute(tree, inputs)
    if not save_picture(result) and result is None and not lines:
        raise ValueError("The code gave nothing. Set result to a DataFrame, a dict or a number.")
    noise = (DeprecationWarning, FutureWarning, PendingDeprecationWarning)
    said = [
        str(w.message) for w in caught if not issubclass(w.category, noise) and "non-interactive" not in str(w.message)
    ]
    return {
        "table": save_table(result, lines, most_rows),
        "warnings": [text[:LONGEST_ERROR] for text in dict.fromkeys(said)],
    }


def spare_thread_pools() -> None:
    """scikit-learn looks in /proc for thread pools to limit. A step cannot read there, and each pool has one thread."""
    with contextlib.suppress(ImportError):
        import threadpoolctl

        threadpoolctl.ThreadpoolController._load_libraries = lambda _: None


def main() -> None:
    spare_thread_pools()
    gc.freeze()
    gc.enable()
    folder = os.getcwd()
    request = json.load(sys.stdin)
    try:
        reply = json.dumps({"done": answer(**request)})
    except BaseException as error:
        reply = json.dumps({"error": explain(error, request["code"])})
    with open(os.path.join(folder, "reply.json"), "w") as file:
        file.write(reply)
    sys.stdout.flush()
    # No thread that the code left running is waited for.
    os._exit(0)


main()

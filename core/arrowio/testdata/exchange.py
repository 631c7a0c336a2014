"""Checks the files that TestPythonInBothDirections has written, and writes files for it to check.

Polars and DuckDB take part if they are installed.
"""

from importlib.util import find_spec

import pandas as pd
import pyarrow as pa

UNITS = {
    "unit.HP": [-5, 300, 0],
    "unit.Speed": [0.1, 2.5, -1.0],
    "unit.Alive": [True, False, True],
    "unit.Name": ["Åsa", "a name of more than twelve bytes", ""],
    "unit.Kind": ["wolf", "sheep", "wolf"],
    "unit.Goal": [[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]],
    "unit.Path": [[1, 2, 3], [], [-7]],
}
WRITTEN = {
    "entity": [1 << 32 | slot for slot in range(3)],
    **UNITS,
    "unit.Speed": pa.array(UNITS["unit.Speed"], pa.float32()).to_pylist(),
    "pos.X": [8.0, None, None],
    "pos.Y": [9.0, None, None],
}


def same(got, want):
    assert got == want, f"got {got}, want {want}"


def load(name):
    table = pa.ipc.open_file(name).read_all()
    table.validate(full=True)
    return table


def save(name, table, new=pa.ipc.new_file, rows=None, **options):
    with new(name, table.schema, options=pa.ipc.IpcWriteOptions(**options)) as writer:
        writer.write_table(table, max_chunksize=rows)


def check_files():
    units = load("units.arrow")
    same(units.to_pydict(), WRITTEN)
    same(units.schema.types[:8], [
        pa.uint64(), pa.int16(), pa.float32(), pa.bool_(), pa.string(), pa.string(), pa.list_(pa.float32(), 2), pa.list_(pa.int32()),
    ])
    assert load("empty.arrow").schema.equals(units.schema, check_metadata=True)
    same(pd.read_feather("empty.arrow").shape, (0, 10))
    frame = pd.read_feather("units.arrow")
    same(frame["unit.Name"].tolist(), UNITS["unit.Name"])
    same([list(path) for path in frame["unit.Path"]], UNITS["unit.Path"])
    same(frame["pos.X"].isna().tolist(), [False, True, True])
    frame.to_feather("from-pandas-again")
    same(len(pd.read_feather("model.arrow")), len(load("model.arrow")))
    save("model.arrows", load("model.arrow"), pa.ipc.new_stream, rows=7, compression="zstd")


def check_streams():
    same(pa.ipc.open_stream("whole.arrows").read_pandas()["tick"].tolist(), [1, 2, 2, 3, 3, 3])
    ticks = []
    try:
        for batch in pa.ipc.open_stream("killed.arrows"):
            batch.validate(full=True)
            ticks.append(batch["tick"].to_pylist())
    except (OSError, pa.ArrowInvalid):
        ticks.append("cut")
    same(ticks, [[], [1], [2, 2], "cut"])


def write_files():
    frame = pd.DataFrame(UNITS, index=[7, 3, 5]).astype({"unit.Kind": "category"})
    frame["note"] = [None, pd.Timestamp("2020-01-01", tz="UTC"), None]
    frame = frame[frame.columns[::-1]].rename(columns=str.lower)
    frame.to_feather("from-pandas")
    frame.to_feather("from-pandas-zstd", compression="zstd", chunksize=1)
    frame.to_feather("from-pandas-uncompressed", compression="uncompressed")
    frame.convert_dtypes().to_feather("from-pandas-nullable")

    table = pa.table(UNITS)
    save("from-pyarrow-stream", table, pa.ipc.new_stream, rows=2, compression="lz4")
    for name, text in {"view": pa.string_view(), "large": pa.large_string()}.items():
        save("from-pyarrow-" + name, table.set_column(3, "UNIT.NAME", table["unit.Name"].cast(text)), rows=2)
    kinds = [pa.DictionaryArray.from_arrays([i % 2], ["wolf", "sheep"][: i + 1]) for i in range(3)]
    save("from-pyarrow-deltas", table.set_column(4, "unit.Kind", pa.chunked_array(kinds)), pa.ipc.new_stream, emit_dictionary_deltas=True)


def polars():
    import polars as pl

    same(pl.read_ipc("units.arrow").to_dict(as_series=False), WRITTEN)
    same(pl.read_ipc("empty.arrow").shape, (0, 10))
    same(len(pl.read_ipc("model.arrow")), len(load("model.arrow")))
    same(pl.read_ipc_stream("whole.arrows")["tick"].to_list(), [1, 2, 2, 3, 3, 3])
    frame = pl.DataFrame(UNITS).cast({"unit.Kind": pl.Categorical, "unit.Goal": pl.Array(pl.Float64, 2)})
    for compression in "uncompressed", "lz4", "zstd":
        frame.write_ipc("from-polars-" + compression, compression=compression)
        frame.write_ipc_stream("from-polars-stream-" + compression, compression=compression)
    frame.lazy().sink_ipc("from-polars-sink")


def duckdb():
    import duckdb

    units = duckdb.from_arrow(load("units.arrow"))
    same(units.to_arrow_table().to_pydict(), WRITTEN)
    same(len(duckdb.from_arrow(load("model.arrow")).fetchall()), len(load("model.arrow")))
    changed = """* replace ("unit.HP"::hugeint as "unit.HP", "unit.Speed"::decimal(3, 1) as "unit.Speed",
        "unit.Kind"::enum('sheep', 'wolf') as "unit.Kind")"""
    save("from-duckdb", units.select(changed).to_arrow_table(), pa.ipc.new_stream)


check_files()
check_streams()
write_files()
for tool in polars, duckdb:
    if find_spec(tool.__name__):
        tool()
        print("checked with", tool.__name__)
